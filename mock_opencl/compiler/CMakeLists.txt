gpumock_sources(sources)
add_library(gpumock_opencl_compiler STATIC ${sources})
set_target_properties(gpumock_opencl_compiler PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(gpumock_opencl_compiler SYSTEM PRIVATE ${GPUMOCK_LIBCLANG_INCLUDE_DIR})
target_link_libraries(gpumock_opencl_compiler
  PUBLIC gpumock_device_code PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
