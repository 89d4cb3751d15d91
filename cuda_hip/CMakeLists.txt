gpumock_sources(sources)
add_library(gpumock_cuda_hip STATIC ${sources})
set_target_properties(gpumock_cuda_hip PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_compile_options(gpumock_cuda_hip PRIVATE ${GPUMOCK_INLINE_FREELY})
target_link_libraries(gpumock_cuda_hip PUBLIC gpumock_core gpumock_device_code)
