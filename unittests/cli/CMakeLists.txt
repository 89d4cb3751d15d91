add_subdirectory(programs)

target_sources(unittests PRIVATE
  crashes_test.cpp
  drivers_test.cpp
  exit_status_test.cpp
  lifetime_test.cpp
  options_test.cpp
  report_test.cpp
  shell.cpp
  source_lines_test.cpp)
target_link_libraries(unittests PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(unittests gpumock scenario plugin_host plugin)

set(GPUMOCK_KHRONOS_LOADER_DIR "" CACHE PATH "A folder with Khronos's libOpenCL.so.1, for the tests")
find_library(GPUMOCK_POCL libpocl.so.2)

set(locations
  "COMMAND_DIR=\"$<TARGET_FILE_DIR:gpumock>\""
  "PROGRAMS_DIR=\"$<TARGET_FILE_DIR:scenario>\""
  "FAKES_DIR=\"${GPUMOCK_FAKES_DIR}\""
  "TESTS_DIR=\"${PROJECT_SOURCE_DIR}/unittests\""
  "INCLUDE_DIR=\"${GPUMOCK_OPENCL_INCLUDE_DIR}\""
  "LOADER=\"${GPUMOCK_OPENCL_LOADER}\""
  "KHRONOS_DIR=\"${GPUMOCK_KHRONOS_LOADER_DIR}\""
  "POCL=\"$<$<BOOL:${GPUMOCK_POCL}>:${GPUMOCK_POCL}>\"")
list(TRANSFORM locations REPLACE "^([A-Z_]+)=" "#define GPUMOCK_TEST_\\1 ")
list(JOIN locations "\n" locations)
file(GENERATE OUTPUT generated/test_locations.hpp CONTENT "#pragma once\n${locations}\n")
target_include_directories(unittests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

# Runs the test binary again, on another driver or loader.
function(gpumock_rerun name)
  cmake_parse_arguments(PARSE_ARGV 1 ON "POCL;KHRONOS" FILTER "")
  set(environment POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl-cache)
  if(ON_POCL)
    list(APPEND environment OCL_ICD_FILENAMES=libpocl.so.2)
  endif()
  if(ON_KHRONOS)
    list(APPEND environment LD_LIBRARY_PATH=${GPUMOCK_KHRONOS_LOADER_DIR})
  endif()

  if(ON_POCL AND NOT GPUMOCK_POCL)
    set(missing "PoCL is not installed")
  elseif(ON_KHRONOS AND NOT EXISTS "${GPUMOCK_KHRONOS_LOADER_DIR}/libOpenCL.so.1")
    set(missing "GPUMOCK_KHRONOS_LOADER_DIR names no folder with libOpenCL.so.1")
  endif()
  if(missing)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${missing}")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "^skipped: ")
    return()
  endif()
  add_test(NAME ${name} COMMAND unittests --gtest_filter=${ON_FILTER})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${environment}" FAIL_REGULAR_EXPRESSION "Running 0 tests" TIMEOUT 600)
endfunction()

set(portable_tests "*Refcount*:Runtime*:DriverProbe*")
gpumock_rerun(OnPocl.Everything POCL FILTER "*")
gpumock_rerun(OnPocl.UnderKhronosLoader POCL KHRONOS FILTER ${portable_tests})
gpumock_rerun(OnFake.UnderKhronosLoader KHRONOS FILTER ${portable_tests})
