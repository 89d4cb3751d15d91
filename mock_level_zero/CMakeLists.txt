find_path(GPUMOCK_LEVEL_ZERO_INCLUDE_DIR level_zero/ze_api.h)
if(NOT GPUMOCK_LEVEL_ZERO_INCLUDE_DIR)
  message(STATUS "No level_zero/ze_api.h (libze-dev): leaving out the fake Level Zero driver")
  return()
endif()
add_library(gpumock_level_zero_headers INTERFACE)
target_include_directories(gpumock_level_zero_headers SYSTEM INTERFACE ${GPUMOCK_LEVEL_ZERO_INCLUDE_DIR})

gpumock_sources(sources)
add_library(mock_level_zero SHARED ${sources})
gpumock_place_with_fakes(mock_level_zero)
set_target_properties(mock_level_zero PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(mock_level_zero PRIVATE gpumock_core gpumock_level_zero_headers)
target_precompile_headers(mock_level_zero PRIVATE entry_points.hpp command_list.hpp)
add_dependencies(gpumock_fakes mock_level_zero)
# Nothing in it is hot, and it holds hundreds of instantiations.
set_source_files_properties(tables.cpp PROPERTIES
  COMPILE_OPTIONS "$<$<NOT:$<CONFIG:Debug,None>>:-O1>;-g1"
  SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
