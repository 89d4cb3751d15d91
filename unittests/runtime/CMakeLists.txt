target_sources(unittests PRIVATE
  commands_test.cpp
  errors_test.cpp
  faults_test.cpp
  interop_test.cpp
  objects_test.cpp
  platforms_test.cpp
  process_test.cpp
  refcount_test.cpp
  support.cpp)
target_link_libraries(unittests PRIVATE gpumock::runtime)

# Links the runtime and nothing else, to show what happens without a loader, and at exit.
add_executable(runtime_client client.cpp)
target_link_libraries(runtime_client PRIVATE gpumock::runtime ${CMAKE_DL_LIBS})
add_dependencies(unittests runtime_client)
target_compile_definitions(unittests PRIVATE GPUMOCK_RUNTIME_CLIENT="$<TARGET_FILE:runtime_client>")
