gpumock_unit_tests(runtime_tests LIBRARIES gpumock::runtime)

# Links the runtime and nothing else, to show what happens without a loader, and at exit.
add_executable(runtime_client client.cpp)
target_link_libraries(runtime_client PRIVATE gpumock::runtime ${CMAKE_DL_LIBS})
add_dependencies(unittests runtime_client)
target_compile_definitions(runtime_tests PRIVATE GPUMOCK_RUNTIME_CLIENT="$<TARGET_FILE:runtime_client>")
