cmake_minimum_required(VERSION 3.22)
project(gpumock VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Fake GPU drivers that find lifetime and ordering bugs in host code")

option(GPUMOCK_BUILD_TESTS "Build gpumock's own tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(GPUMOCK_INSTALL "Add gpumock's install rules" ${PROJECT_IS_TOP_LEVEL})
option(GPUMOCK_WERROR "Treat compiler warnings as errors" OFF)
set(GPUMOCK_FAKES "" CACHE STRING
  "The fakes to build, of opencl, cuda, level_zero and hip; empty for all whose headers are there")

include(cmake/Conventions.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Fakes.cmake)
include(cmake/Dependencies.cmake)
include(cmake/package/Harness.cmake)
include(cmake/package/TestFunctions.cmake)

add_subdirectory(core)
gpumock_add_fakes()
add_subdirectory(harness)
add_subdirectory(cli)
add_subdirectory(runtime)

gpumock_set_locations("${PROJECT_SOURCE_DIR}" "${GPUMOCK_FAKES_DIR}")
if(GPUMOCK_INSTALL)
  include(cmake/Install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Archives.cmake)
  endif()
elseif(GPUMOCK_IS_EMBEDDED)
  set_target_properties(gpumock_runtime PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(GPUMOCK_BUILD_TESTS)
  enable_testing()
  add_subdirectory(unittests)
  add_subdirectory(examples)
  add_subdirectory(benchmarks)
endif()
