# Writes test_locations.hpp, which tells the tests where things are.
set(GPUMOCK_KHRONOS_LOADER_DIR "" CACHE PATH "A folder with Khronos's libOpenCL.so.1, for the tests")
find_library(GPUMOCK_POCL libpocl.so.2)

set(locations
  "COMMAND_DIR=\"$<TARGET_FILE_DIR:gpumock>\""
  "PROGRAMS_DIR=\"${CMAKE_CURRENT_BINARY_DIR}/cli/programs\""
  "FAKES_DIR=\"${GPUMOCK_FAKES_DIR}\""
  "TESTS_DIR=\"${PROJECT_SOURCE_DIR}/unittests\""
  "INCLUDE_DIR=\"${GPUMOCK_OPENCL_INCLUDE_DIR}\""
  "LOADER=\"${GPUMOCK_OPENCL_LOADER}\""
  "KHRONOS_DIR=\"${GPUMOCK_KHRONOS_LOADER_DIR}\""
  "POCL=\"$<$<BOOL:${GPUMOCK_POCL}>:${GPUMOCK_POCL}>\"")
list(TRANSFORM locations REPLACE "^([A-Z_]+)=" "#define GPUMOCK_TEST_\\1 ")
list(JOIN locations "\n" locations)
file(GENERATE OUTPUT generated/test_locations.hpp CONTENT "#pragma once\n${locations}\n")
