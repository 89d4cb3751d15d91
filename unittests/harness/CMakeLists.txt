gpumock_unit_tests(harness_tests)

add_executable(harness_specimens specimens.cpp)
target_link_libraries(harness_specimens PRIVATE
  gpumock::gtest GTest::gmock_main gpumock_whole_opencl ${GPUMOCK_OPENCL_LOADER})

add_executable(control_from_c control_from_c.c)
target_link_libraries(control_from_c PRIVATE
  gpumock::control gpumock_whole_opencl ${GPUMOCK_OPENCL_LOADER})

add_dependencies(unittests harness_specimens control_from_c)
