cmake_minimum_required(VERSION 3.22)
project(gpumock VERSION 0.1.0 LANGUAGES C CXX)

option(GPUMOCK_BUILD_TESTS "Build gpumock's own tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(GPUMOCK_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/Conventions.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(core)
add_subdirectory(mock_opencl)
add_custom_target(gpumock_fakes DEPENDS mock_opencl)
add_subdirectory(harness)
add_subdirectory(cli)
add_subdirectory(runtime)

if(GPUMOCK_BUILD_TESTS)
  enable_testing()
  find_library(GPUMOCK_OPENCL_LOADER OpenCL REQUIRED)
  add_subdirectory(unittests)
  add_subdirectory(examples)
  add_subdirectory(benchmarks)
endif()
