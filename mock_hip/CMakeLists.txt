find_path(GPUMOCK_HIP_INCLUDE_DIR hip/hip_runtime_api.h)
if(EXISTS "${GPUMOCK_HIP_INCLUDE_DIR}/hip/hip_version.h")
  file(STRINGS ${GPUMOCK_HIP_INCLUDE_DIR}/hip/hip_version.h is_hip_5
    REGEX "^#define HIP_VERSION_MAJOR 5$")
endif()
if(NOT is_hip_5)
  gpumock_leave_out(hip "No HIP 5 headers (libamdhip64-dev, or see GPUMOCK_HIP_INCLUDE_DIR)")
  return()
endif()
if(NOT TARGET gpumock_hip_images)
  gpumock_leave_out(hip "No zstd (libzstd-dev)")
  return()
endif()

add_library(gpumock_hip_headers INTERFACE)
target_include_directories(gpumock_hip_headers SYSTEM INTERFACE ${GPUMOCK_HIP_INCLUDE_DIR})
target_compile_definitions(gpumock_hip_headers INTERFACE __HIP_PLATFORM_AMD__)

file(GLOB sources CONFIGURE_DEPENDS *.cpp api/*.cpp objects/*.cpp)
gpumock_add_fake(implementation mock_hip_implementation
  EXPORTS _ZN7gpumock3hip10boundaries* SOURCES ${sources} abi/boundaries.cpp)
target_link_libraries(${implementation}
  PRIVATE gpumock_hip_headers gpumock_cuda_hip gpumock_engine gpumock_hip_images
    nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
# hiprtc compiles with these headers.
target_compile_definitions(${implementation} PRIVATE GPUMOCK_HIP_INCLUDE_DIR="${GPUMOCK_HIP_INCLUDE_DIR}")

gpumock_name_target(exports mock_hip_exports)
add_library(${exports} OBJECT abi/exports.cpp)
target_include_directories(${exports} PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(${exports} PRIVATE gpumock_hip_headers)
gpumock_compile_lightly(abi/boundaries.cpp abi/exports.cpp)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS abi/entry_points.def)
set(row_pattern "^[A-Z_]+\\(([A-Za-z0-9_]+),.* ([0-9])\\.([0-9]),")
file(STRINGS abi/entry_points.def rows REGEX ${row_pattern})

# One libamdhip64, with the symbols whose version nodes are of this major version or older; or one
# libhiprtc, whose symbols have no nodes. Up to HIP 6, libamdhip64 has those too.
function(gpumock_add_hip_library variable name major)
  foreach(row IN LISTS rows)
    string(REGEX MATCH ${row_pattern} row "${row}")
    set(symbol ${CMAKE_MATCH_1})
    set(node hip_${CMAKE_MATCH_2}.${CMAKE_MATCH_3})
    if(CMAKE_MATCH_2 GREATER major)
      continue()
    elseif(name MATCHES "rtc" AND symbol MATCHES "^hiprtc")
      list(APPEND symbols ${symbol})
    elseif(NOT name MATCHES "rtc" AND (major LESS 7 OR NOT symbol MATCHES "^hiprtc"))
      list(APPEND symbols ${node}:${symbol})
    endif()
  endforeach()
  gpumock_add_fake(target ${name} ${ARGN} EXPORTS ${symbols}
    SOURCES abi/major_version.cpp $<TARGET_OBJECTS:${exports}>)
  target_compile_definitions(${target} PRIVATE GPUMOCK_HIP_MAJOR_VERSION=${major})
  target_link_libraries(${target} PRIVATE ${implementation} gpumock_core)
  set(${variable} ${target} PARENT_SCOPE)
endfunction()

# Only the one that suits the headers gets the plain name, libamdhip64.so.
gpumock_add_hip_library(hip_5 mock_hip 5)
gpumock_add_hip_library(hip_6 mock_hip_6 6 NO_LINK_NAME)
gpumock_add_hip_library(hip_7 mock_hip_7 7 NO_LINK_NAME)
gpumock_add_hip_library(rtc_5 mock_hiprtc 5 NO_LINK_NAME)
gpumock_add_hip_library(rtc_6 mock_hiprtc_6 6 NO_LINK_NAME)
gpumock_add_hip_library(rtc_7 mock_hiprtc_7 7 NO_LINK_NAME)
target_link_libraries(${hip_5} INTERFACE gpumock_hip_headers)
add_library(gpumock::hip ALIAS ${hip_5})
add_dependencies(${hip_5} ${hip_6} ${hip_7} ${rtc_5} ${rtc_6} ${rtc_7})
