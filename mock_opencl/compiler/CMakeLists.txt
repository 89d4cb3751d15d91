add_library(gpumock_opencl_compiler STATIC
  binary.cpp
  build_log.cpp
  command_line.cpp
  compiler.cpp
  embedded_files.cpp
  function_attributes.cpp
  kernels.cpp
  libclang.cpp
  linker.cpp
  options.cpp
  parameters.cpp
  symbols.cpp
  translation_unit.cpp)
set_target_properties(gpumock_opencl_compiler PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(gpumock_opencl_compiler PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(gpumock_opencl_compiler SYSTEM PRIVATE ${GPUMOCK_LIBCLANG_INCLUDE_DIR})
target_link_libraries(gpumock_opencl_compiler PRIVATE
  gpumock_whole_opencl Threads::Threads ${CMAKE_DL_LIBS})
