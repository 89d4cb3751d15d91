# runtime_example(NAME OUTPUT LIBRARY...): the test runs it on the fakes, and matches its output.
function(runtime_example name output)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE gpumock::runtime ${ARGN})
  add_test(NAME Example.${name} COMMAND gpumock run -- $<TARGET_FILE:example_${name}>)
  set_tests_properties(Example.${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "${output}" FAIL_REGULAR_EXPRESSION "gpumock: error")
endfunction()

runtime_example(tour "launch: 2\nafter ten replays: 2048")
runtime_example(interop "read 21 and 21" gpumock_whole_opencl ${GPUMOCK_OPENCL_LOADER})
runtime_example(raw_argument "result: 42\n.*eight bytes for an int: .*CL_INVALID_ARG_SIZE")
if(TARGET mock_cuda)
  runtime_example(native_command "on the queue: 7 1\nin a graph: 7 2" gpumock::cuda)
  runtime_example(native_recording "cuda wrote 5 with graph [0-9]+")
endif()
