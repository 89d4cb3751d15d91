find_path(GPUMOCK_LEVEL_ZERO_INCLUDE_DIR level_zero/ze_api.h)
if(NOT GPUMOCK_LEVEL_ZERO_INCLUDE_DIR)
  gpumock_leave_out(level_zero "No level_zero/ze_api.h (libze-dev)")
  return()
endif()
add_library(gpumock_level_zero_headers INTERFACE)
target_include_directories(gpumock_level_zero_headers SYSTEM INTERFACE ${GPUMOCK_LEVEL_ZERO_INCLUDE_DIR})

gpumock_sources(sources)
gpumock_add_fake(fake mock_level_zero ${sources})
set_target_properties(${fake} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(${fake} PRIVATE gpumock_device_code gpumock_level_zero_headers)
target_precompile_headers(${fake} PRIVATE abi/entry_points.hpp command_list.hpp)
# Nothing in it is hot, and it holds hundreds of instantiations.
set_source_files_properties(abi/tables.cpp PROPERTIES
  COMPILE_OPTIONS "${GPUMOCK_LIGHT_OPTIMISATION};-g1"
  SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
