find_path(GPUMOCK_HIP_INCLUDE_DIR hip/hip_runtime_api.h)
if(EXISTS "${GPUMOCK_HIP_INCLUDE_DIR}/hip/hip_version.h")
  file(STRINGS ${GPUMOCK_HIP_INCLUDE_DIR}/hip/hip_version.h is_hip_5
    REGEX "^#define HIP_VERSION_MAJOR 5$")
endif()
if(NOT is_hip_5)
  gpumock_leave_out(hip "No HIP 5 headers (libamdhip64-dev, or see GPUMOCK_HIP_INCLUDE_DIR)")
  return()
endif()

add_library(gpumock_hip_headers INTERFACE)
target_include_directories(gpumock_hip_headers SYSTEM INTERFACE ${GPUMOCK_HIP_INCLUDE_DIR})
target_compile_definitions(gpumock_hip_headers INTERFACE __HIP_PLATFORM_AMD__)

set(hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
gpumock_add_fake(implementation mock_hip_implementation ${sources})
set_target_properties(${implementation} PROPERTIES OUTPUT_NAME mock_hip ${hidden})
target_link_libraries(${implementation}
  PRIVATE gpumock_hip_headers gpumock_cuda_hip gpumock_device_code nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

gpumock_name_target(exports mock_hip_exports)
add_library(${exports} OBJECT exports/exports.cpp)
set_target_properties(${exports} PROPERTIES ${hidden})
target_include_directories(${exports} PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(${exports} PRIVATE gpumock_hip_headers)

# Nothing in these is hot, and they hold hundreds of instantiations.
if(CMAKE_BUILD_TYPE MATCHES Rel)
  set_source_files_properties(boundaries.cpp exports/exports.cpp PROPERTIES COMPILE_OPTIONS "${GPUMOCK_LIGHT_OPTIMISATION};-g1")
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS entry_points.def)
set(row_pattern "^[A-Z_]+\\(([A-Za-z0-9_]+), ([0-9])\\.([0-9]),")
file(STRINGS entry_points.def rows REGEX ${row_pattern})

# One libamdhip64, with the symbols whose version nodes are of this major version or older.
function(gpumock_add_hip_library variable name major)
  foreach(row IN LISTS rows)
    if(row MATCHES ${row_pattern} AND CMAKE_MATCH_2 LESS_EQUAL major)
      set(node hip_${CMAKE_MATCH_2}.${CMAKE_MATCH_3})
      list(APPEND nodes ${node})
      string(APPEND symbols_of_${node} "    ${CMAKE_MATCH_1};\n")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES nodes)
  list(SORT nodes)
  set(rest "  local: *;\n}")
  foreach(node IN LISTS nodes)
    string(APPEND script "${node} {\n  global:\n${symbols_of_${node}}${rest};\n")
    set(rest "} ${node}")
  endforeach()
  set(map ${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
  file(CONFIGURE OUTPUT ${map} CONTENT "${script}")

  gpumock_add_fake(target ${name} exports/major_version.cpp $<TARGET_OBJECTS:${exports}>)
  gpumock_add_preload_name(${target} libamdhip64.so.${major})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME amdhip64 LINK_DEPENDS ${map} ${hidden})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${target} PRIVATE GPUMOCK_HIP_MAJOR_VERSION=${major})
  target_link_libraries(${target} PRIVATE ${implementation})
  target_link_options(${target} PRIVATE LINKER:--version-script=${map})
  set(${variable} ${target} PARENT_SCOPE)
endfunction()

# The one that suits the headers also gets the plain name, libamdhip64.so.
gpumock_add_hip_library(hip_5 mock_hip 5)
set_target_properties(${hip_5} PROPERTIES SOVERSION 5)
target_link_libraries(${hip_5} INTERFACE gpumock_hip_headers)
add_library(gpumock::hip ALIAS ${hip_5})

gpumock_add_hip_library(hip_6 mock_hip_6 6)
set_target_properties(${hip_6} PROPERTIES SUFFIX .so.6)

add_dependencies(${hip_5} ${hip_6})
