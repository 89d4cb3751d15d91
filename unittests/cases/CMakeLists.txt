# The programs are not instrumented, and so cannot load fakes that are.
if(GPUMOCK_SANITIZE)
  return()
endif()

gpumock_unit_tests(case_tests)
target_compile_definitions(case_tests PRIVATE CASE_PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

function(add_case_program name)
  cmake_parse_arguments(PARSE_ARGV 1 WITH "" "" "SOURCES;LIBRARIES")
  list(TRANSFORM WITH_SOURCES PREPEND programs/)
  add_executable(case_${name} ${WITH_SOURCES})
  set_target_properties(case_${name} PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(case_${name} PRIVATE Threads::Threads ${WITH_LIBRARIES})
  add_dependencies(unittests case_${name})
endfunction()

add_library(any_api_cases OBJECT programs/any_api.cpp)
set(opencl gpumock_whole_opencl ${GPUMOCK_OPENCL_LOADER})
add_case_program(opencl_usm SOURCES gpu_opencl.cpp LIBRARIES any_api_cases ${opencl})

find_file(GPUMOCK_OPENCL_BINDINGS CL/opencl.hpp HINTS ${GPUMOCK_OPENCL_INCLUDE_DIR})
if(GPUMOCK_OPENCL_BINDINGS)
  add_case_program(opencl SOURCES opencl.cpp LIBRARIES ${opencl})
endif()

include(CheckCXXSourceCompiles)
foreach(sanitizer address thread)
  set(CMAKE_REQUIRED_FLAGS -fsanitize=${sanitizer})
  check_cxx_source_compiles("int main() {}" GPUMOCK_HAS_${sanitizer}_SANITIZER)
  if(GPUMOCK_HAS_${sanitizer}_SANITIZER)
    add_case_program(${sanitizer} SOURCES any_api.cpp gpu_opencl.cpp LIBRARIES ${opencl})
    target_compile_options(case_${sanitizer} PRIVATE -fsanitize=${sanitizer})
    target_link_options(case_${sanitizer} PRIVATE -fsanitize=${sanitizer})
  endif()
endforeach()

find_library(GPUMOCK_ZE_LOADER ze_loader)
if(TARGET mock_level_zero AND GPUMOCK_ZE_LOADER)
  add_case_program(level_zero SOURCES gpu_level_zero.cpp LIBRARIES any_api_cases
    gpumock_level_zero_headers ${GPUMOCK_ZE_LOADER})
endif()
if(TARGET mock_hip)
  add_case_program(hip SOURCES gpu_runtime.cpp LIBRARIES any_api_cases gpumock::hip)
endif()
if(TARGET mock_cuda)
  add_case_program(cuda_driver SOURCES gpu_cuda_driver.cpp LIBRARIES any_api_cases gpumock::cuda)
endif()
if(TARGET mock_cudart)
  add_case_program(cuda_runtime SOURCES gpu_runtime.cpp LIBRARIES any_api_cases gpumock::cudart)
endif()

if(TARGET mock_cudart AND GPUMOCK_NVCC)
  add_custom_command(OUTPUT case_cuda
    COMMAND ${GPUMOCK_NVCC} -std=c++17 -arch=sm_80 -g -lineinfo --no-device-link
      -L${GPUMOCK_CUDA_INCLUDE_DIR}/../lib
      ${CMAKE_CURRENT_SOURCE_DIR}/programs/cuda.cu -o case_cuda
    DEPENDS programs/cuda.cu programs/cases.hpp VERBATIM)
  add_custom_target(cuda_cases DEPENDS case_cuda)
  add_dependencies(unittests cuda_cases)
endif()
