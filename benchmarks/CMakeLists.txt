add_subdirectory(runtime)

find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  message(STATUS "No Google Benchmark: leaving out the benchmarks")
  return()
endif()

add_executable(benchmarks opencl.cpp)
target_link_libraries(benchmarks PRIVATE
  gpumock::control benchmark::benchmark gpumock_whole_opencl ${GPUMOCK_OPENCL_LOADER})
