# Without optimisation, so that no frame of a report is lost to a tail call.
add_compile_options(-O0 -g)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

foreach(name buggy repaired)
  add_executable(demo_${name} demo/${name}.cpp)
  target_link_libraries(demo_${name} PRIVATE gpumock_whole_opencl ${GPUMOCK_OPENCL_LOADER})
  add_test(NAME Demo.${name} COMMAND gpumock run -- $<TARGET_FILE:demo_${name}>)
endforeach()
set_tests_properties(Demo.buggy PROPERTIES PASS_REGULAR_EXPRESSION
  "use-after-release.*buggy.cpp:13.*buggy.cpp:7.*leak.*100 objects.*buggy.cpp:14.*summary: 2 errors")

add_executable(example_testing testing.cpp)
target_link_libraries(example_testing PRIVATE
  gpumock::gtest GTest::gtest_main gpumock_whole_opencl ${GPUMOCK_OPENCL_LOADER})
add_test(NAME Example.testing COMMAND example_testing)

add_subdirectory(runtime)
