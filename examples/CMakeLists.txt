# Without optimisation, so that no frame of a report is lost to a tail call.
add_compile_options(-O0 -g)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# unittests/docs runs these too, and compares their reports with those on the pages.
foreach(name buggy repaired race error_path)
  add_executable(demo_${name} demo/${name}.cpp)
  target_link_libraries(demo_${name} PRIVATE gpumock_whole_opencl ${GPUMOCK_OPENCL_LOADER})
endforeach()
foreach(name buggy repaired error_path)
  add_test(NAME Demo.${name} COMMAND gpumock run -- $<TARGET_FILE:demo_${name}>)
endforeach()
set_tests_properties(Demo.buggy PROPERTIES PASS_REGULAR_EXPRESSION
  "out-of-bounds.*work-item 1000 .*buggy.cpp:16.*buggy.cpp:10.*leak.*10 objects.*buggy.cpp:16.*summary: 3 errors")
set_tests_properties(Demo.repaired PROPERTIES
  PASS_REGULAR_EXPRESSION "sum 1024000" FAIL_REGULAR_EXPRESSION "gpumock: ")

add_executable(example_testing testing.cpp)
target_link_libraries(example_testing PRIVATE
  gpumock::gtest GTest::gtest_main gpumock_whole_opencl ${GPUMOCK_OPENCL_LOADER})
add_test(NAME Example.testing COMMAND example_testing)

add_executable(example_control control.c)
target_link_libraries(example_control PRIVATE
  gpumock::control gpumock_whole_opencl ${GPUMOCK_OPENCL_LOADER})
add_test(NAME Example.control COMMAND example_control)
set_tests_properties(Example.control PROPERTIES
  PASS_REGULAR_EXPRESSION "leak.*leak_a_context.*failures: 1")

add_executable(example_pool pool.c)
target_include_directories(example_pool PRIVATE ${PROJECT_SOURCE_DIR}/harness/include)
target_link_libraries(example_pool PRIVATE gpumock_whole_opencl ${GPUMOCK_OPENCL_LOADER})
add_test(NAME Example.pool COMMAND gpumock run -- $<TARGET_FILE:example_pool>)
set_tests_properties(Example.pool PROPERTIES PASS_REGULAR_EXPRESSION
  "kept-at-exit[^\n]*16 bytes.*leak[^\n]*32 bytes.*summary: 3 errors")

add_library(example_stand_ins MODULE stand_ins.c)
target_include_directories(example_stand_ins PRIVATE ${PROJECT_SOURCE_DIR}/harness/include)
set_target_properties(example_stand_ins PROPERTIES
  PREFIX "" OUTPUT_NAME stand_ins LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(rules)
add_subdirectory(runtime)
