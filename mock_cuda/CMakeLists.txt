include(${PROJECT_SOURCE_DIR}/cmake/package/CudaHeaders.cmake)
# With no toolkit, ./dev installs NVIDIA's header packages here.
file(GLOB header_packages ${PROJECT_SOURCE_DIR}/build/tools/cuda-headers/lib/*/site-packages/nvidia/cu13)
gpumock_find_cuda_headers(${PROJECT_BINARY_DIR}/include ${header_packages})
if(NOT cuda_headers)
  gpumock_leave_out(cuda "No CUDA 13 cuda.h (see GPUMOCK_CUDA_INCLUDE_DIR)")
  return()
endif()

if(NOT TARGET gpumock_cuda_images)
  gpumock_leave_out(cuda "No zstd or no LZ4 (libzstd-dev, liblz4-dev)")
  return()
endif()

add_library(gpumock_cuda_headers INTERFACE)
target_include_directories(gpumock_cuda_headers SYSTEM INTERFACE ${cuda_headers})

# The objects come first, to share a unity batch with the calls that allocate and copy.
file(GLOB objects CONFIGURE_DEPENDS driver/*.cpp driver/objects/*.cpp)
file(GLOB calls CONFIGURE_DEPENDS driver/api/*.cpp driver/abi/*.cpp)
gpumock_add_fake(fake mock_cuda EXPORTS cu* gpumock_cuda_* SOURCES ${objects} ${calls})
add_library(gpumock::cuda ALIAS ${fake})
target_compile_definitions(${fake} PRIVATE CUDA_ENABLE_DEPRECATED)
target_link_libraries(${fake} PUBLIC gpumock_cuda_headers PRIVATE gpumock_cuda_hip gpumock_cuda_images gpumock_engine)
target_precompile_headers(${fake} PRIVATE driver/abi/entry_points.hpp driver/objects/stream.hpp)
gpumock_compile_lightly(driver/abi/exports.cpp)

add_subdirectory(runtime)
if(TARGET gpumock::cudart)
  add_subdirectory(preload)
endif()
add_subdirectory(cublas)
add_subdirectory(nvml)
