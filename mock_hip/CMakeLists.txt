find_path(GPUMOCK_HIP_INCLUDE_DIR hip/hip_runtime_api.h)
if(EXISTS "${GPUMOCK_HIP_INCLUDE_DIR}/hip/hip_version.h")
  file(STRINGS ${GPUMOCK_HIP_INCLUDE_DIR}/hip/hip_version.h is_hip_5
    REGEX "^#define HIP_VERSION_MAJOR 5$")
endif()
if(NOT is_hip_5)
  message(STATUS "No HIP 5 headers (see GPUMOCK_HIP_INCLUDE_DIR): leaving out the fake HIP runtime")
  return()
endif()

add_library(gpumock_hip_headers INTERFACE)
target_include_directories(gpumock_hip_headers SYSTEM INTERFACE ${GPUMOCK_HIP_INCLUDE_DIR})
target_compile_definitions(gpumock_hip_headers INTERFACE __HIP_PLATFORM_AMD__)

set(hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(mock_hip_implementation SHARED ${sources})
gpumock_place_with_fakes(mock_hip_implementation)
set_target_properties(mock_hip_implementation PROPERTIES OUTPUT_NAME mock_hip ${hidden})
target_link_libraries(mock_hip_implementation
  PRIVATE gpumock_hip_headers gpumock_core nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

add_library(mock_hip_exports OBJECT exports/exports.cpp)
set_target_properties(mock_hip_exports PROPERTIES ${hidden})
target_include_directories(mock_hip_exports PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(mock_hip_exports PRIVATE gpumock_hip_headers)

# Nothing in these is hot, and they hold hundreds of instantiations.
if(CMAKE_BUILD_TYPE MATCHES Rel)
  set_source_files_properties(boundaries.cpp exports/exports.cpp PROPERTIES COMPILE_OPTIONS "-O1;-g1")
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS entry_points.def)
set(row_pattern "^[A-Z_]+\\(([A-Za-z0-9_]+), ([0-9])\\.([0-9]),")
file(STRINGS entry_points.def rows REGEX ${row_pattern})

# One libamdhip64, with the symbols whose version nodes are of this major version or older.
function(add_hip_library target major)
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
  set(map ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${map} CONTENT "${script}")

  add_library(${target} SHARED exports/major_version.cpp $<TARGET_OBJECTS:mock_hip_exports>)
  gpumock_place_with_fakes(${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME amdhip64 LINK_DEPENDS ${map} ${hidden})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${target} PRIVATE GPUMOCK_HIP_MAJOR_VERSION=${major})
  target_link_libraries(${target} PRIVATE mock_hip_implementation)
  target_link_options(${target} PRIVATE LINKER:--version-script=${map})
endfunction()

# The one that suits the headers also gets the plain name, libamdhip64.so.
add_hip_library(mock_hip 5)
set_target_properties(mock_hip PROPERTIES SOVERSION 5)
target_link_libraries(mock_hip INTERFACE gpumock_hip_headers)
add_library(gpumock::hip ALIAS mock_hip)

add_hip_library(mock_hip_6 6)
set_target_properties(mock_hip_6 PROPERTIES SUFFIX .so.6)

add_dependencies(mock_hip mock_hip_6)
add_dependencies(gpumock_fakes mock_hip)
