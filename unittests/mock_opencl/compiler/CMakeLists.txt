target_sources(unittests PRIVATE
  binary_test.cpp
  language_test.cpp
  libclang_test.cpp
  linker_test.cpp
  options_test.cpp
  signatures_test.cpp)
target_link_libraries(unittests PRIVATE gpumock_opencl_compiler)
