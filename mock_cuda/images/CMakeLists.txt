gpumock_sources(sources)
add_library(gpumock_cuda_images STATIC ${sources})
set_target_properties(gpumock_cuda_images PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(gpumock_cuda_images PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(gpumock_cuda_images SYSTEM PRIVATE
  ${GPUMOCK_ZSTD_INCLUDE_DIR} ${GPUMOCK_LZ4_INCLUDE_DIR})
target_link_libraries(gpumock_cuda_images
  PUBLIC gpumock_cuda_headers
  PRIVATE gpumock_device_code ${GPUMOCK_ZSTD} ${GPUMOCK_LZ4})
