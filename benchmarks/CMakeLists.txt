add_subdirectory(runtime)

find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  message(STATUS "No Google Benchmark: leaving out the benchmarks")
  return()
endif()

find_library(GPUMOCK_OCLGRIND_ICD oclgrind-rt-icd PATH_SUFFIXES oclgrind)
add_executable(kernel_benchmarks EXCLUDE_FROM_ALL
  engine/main.cpp engine/measurements.cpp engine/opencl_driver.cpp)
target_include_directories(kernel_benchmarks PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(kernel_benchmarks PRIVATE gpumock_whole_opencl ${GPUMOCK_OPENCL_LOADER} fmt::fmt)
target_compile_definitions(kernel_benchmarks PRIVATE KERNELS_DIR="${CMAKE_CURRENT_SOURCE_DIR}/engine"
  OCLGRIND_ICD="${GPUMOCK_OCLGRIND_ICD}" FAKE_ICD="$<TARGET_FILE:mock_opencl>")
add_dependencies(kernel_benchmarks mock_opencl)
if(TARGET mock_cuda AND GPUMOCK_NVCC)
  foreach(name tuned held_out)
    add_custom_command(OUTPUT ${name}.ptx
      COMMAND ${GPUMOCK_NVCC} -x cu -ptx -include ${CMAKE_CURRENT_SOURCE_DIR}/engine/as_cuda.cuh
        ${CMAKE_CURRENT_SOURCE_DIR}/engine/${name}.cl -o ${name}.ptx
      DEPENDS engine/${name}.cl engine/as_cuda.cuh VERBATIM)
    target_sources(kernel_benchmarks PRIVATE ${name}.ptx)
  endforeach()
  target_sources(kernel_benchmarks PRIVATE engine/cuda_driver.cpp)
  target_link_libraries(kernel_benchmarks PRIVATE gpumock::cuda gpumock_cuda_headers)
  target_compile_definitions(kernel_benchmarks PRIVATE PTX_DIR="${CMAKE_CURRENT_BINARY_DIR}")
endif()

add_library(bench_devices STATIC EXCLUDE_FROM_ALL drivers.cpp)
target_include_directories(bench_devices PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_devices PUBLIC gpumock::control fmt::fmt ${CMAKE_DL_LIBS})
target_compile_definitions(bench_devices PUBLIC
  OCLGRIND_ICD="${GPUMOCK_OCLGRIND_ICD}" FAKE_ICD="$<TARGET_FILE:mock_opencl>")
add_dependencies(bench_devices gpumock_fakes)

add_executable(benchmarks EXCLUDE_FROM_ALL
  main.cpp timed_workloads.cpp isolated_workloads.cpp growth_workloads.cpp targets.cpp)
target_link_libraries(benchmarks PRIVATE bench_devices benchmark::benchmark)

# What features/table.py runs.
add_library(feature_library SHARED EXCLUDE_FROM_ALL features/work.cpp)
set_target_properties(feature_library PROPERTIES OUTPUT_NAME feature_work)
target_link_libraries(feature_library PUBLIC bench_devices)
if(TARGET mock_cublas)
  target_sources(feature_library PRIVATE features/matrices.cpp)
  target_compile_definitions(feature_library PRIVATE WITH_CUBLAS)
  target_include_directories(feature_library SYSTEM PRIVATE ${GPUMOCK_BLIS_INCLUDE_DIR})
  target_link_libraries(feature_library PRIVATE gpumock::cublas gpumock::cuda ${GPUMOCK_BLIS_LIBRARY})
endif()
add_executable(feature_work EXCLUDE_FROM_ALL features/main.cpp)
target_link_libraries(feature_work PRIVATE feature_library)
if(TARGET GTest::gmock)
  add_executable(feature_tests EXCLUDE_FROM_ALL features/fixture.cpp)
  target_link_libraries(feature_tests PRIVATE feature_library gpumock::gtest)
endif()

function(benchmark_api api)
  string(TOUPPER ${api} API)
  add_executable(first_${api}_context EXCLUDE_FROM_ALL first_context.c)
  set_target_properties(first_${api}_context PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_definitions(first_${api}_context PRIVATE WITH_${API})
  target_link_libraries(first_${api}_context PRIVATE ${ARGN})
  target_sources(bench_devices PRIVATE ${api}.cpp)
  target_link_libraries(bench_devices PRIVATE ${ARGN})
  target_compile_definitions(bench_devices PUBLIC FIRST_${API}="$<TARGET_FILE:first_${api}_context>")
  add_dependencies(bench_devices first_${api}_context)
endfunction()

benchmark_api(opencl gpumock_whole_opencl ${GPUMOCK_OPENCL_LOADER})
if(TARGET mock_cuda)
  benchmark_api(cuda gpumock::cuda gpumock_cuda_headers)
endif()
find_library(GPUMOCK_ZE_LOADER ze_loader)
if(TARGET mock_level_zero AND GPUMOCK_ZE_LOADER)
  benchmark_api(level_zero gpumock_level_zero_headers ${GPUMOCK_ZE_LOADER})
endif()
if(TARGET mock_hip)
  benchmark_api(hip gpumock::hip)
  # The headers of HIP and CUDA do not compile together.
  set_source_files_properties(hip.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

include(${PROJECT_SOURCE_DIR}/cmake/HipCodeObject.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/Spirv.cmake)
gpumock_hip_code_object(bench_devices TOUCH_HIP_CODE kernels/touch.hip)
gpumock_spirv(bench_devices TOUCH_SPIRV kernels/touch.cl)
