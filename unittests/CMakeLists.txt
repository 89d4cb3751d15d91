# Tests assert on source lines, and compile three times as fast without optimisation.
add_compile_options(-O0 -g)

add_executable(unittests)
target_include_directories(unittests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(unittests PRIVATE
  gpumock::gtest GTest::gmock_main gpumock_whole_opencl ${GPUMOCK_OPENCL_LOADER})
target_precompile_headers(unittests PRIVATE <gmock/gmock.h> <gtest/gtest.h>)

add_subdirectory(mock_opencl/compiler)
add_subdirectory(mock_opencl/conformance)
add_subdirectory(runtime)
add_subdirectory(mock_opencl/findings)
if(TARGET mock_cuda)
  add_subdirectory(mock_cuda/images)
  add_subdirectory(mock_cuda/conformance)
  add_subdirectory(mock_cuda/findings)
  add_subdirectory(mock_cuda/clients)
endif()
add_subdirectory(core)
add_subdirectory(harness)
add_subdirectory(cli)
add_subdirectory(clients)

include(GoogleTest)
gtest_discover_tests(unittests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120)
