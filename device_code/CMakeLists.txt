function(gpumock_add_reader name)
  add_library(${name} STATIC ${ARGN})
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp spirv/*.cpp)
gpumock_add_reader(gpumock_device_code ${sources})
target_include_directories(gpumock_device_code PRIVATE ${GPUMOCK_SPIRV_INCLUDE_DIR})
target_link_libraries(gpumock_device_code PUBLIC gpumock_core nlohmann_json::nlohmann_json)

file(GLOB sources CONFIGURE_DEPENDS cuda/ptx/*.cpp cuda/unit.cpp)
gpumock_add_reader(gpumock_ptx EXCLUDE_FROM_ALL ${sources})
target_link_libraries(gpumock_ptx PUBLIC gpumock_device_code)

# Libraries of their own, so that only the fake CUDA and HIP need the decompressors.
find_path(GPUMOCK_ZSTD_INCLUDE_DIR zstd.h)
find_library(GPUMOCK_ZSTD zstd)
find_path(GPUMOCK_LZ4_INCLUDE_DIR lz4.h)
find_library(GPUMOCK_LZ4 lz4)
if(cuda IN_LIST GPUMOCK_WANTED_FAKES
    AND GPUMOCK_ZSTD_INCLUDE_DIR AND GPUMOCK_ZSTD AND GPUMOCK_LZ4_INCLUDE_DIR AND GPUMOCK_LZ4)
  file(GLOB sources CONFIGURE_DEPENDS cuda/*.cpp)
  list(FILTER sources EXCLUDE REGEX unit.cpp$)
  gpumock_add_reader(gpumock_cuda_images EXCLUDE_FROM_ALL ${sources})
  target_include_directories(gpumock_cuda_images SYSTEM PRIVATE
    ${GPUMOCK_ZSTD_INCLUDE_DIR} ${GPUMOCK_LZ4_INCLUDE_DIR})
  target_link_libraries(gpumock_cuda_images
    PUBLIC gpumock_ptx PRIVATE ${GPUMOCK_ZSTD} ${GPUMOCK_LZ4})
endif()
if(hip IN_LIST GPUMOCK_WANTED_FAKES AND GPUMOCK_ZSTD_INCLUDE_DIR AND GPUMOCK_ZSTD)
  file(GLOB sources CONFIGURE_DEPENDS amdgpu/*.cpp)
  gpumock_add_reader(gpumock_hip_images EXCLUDE_FROM_ALL ${sources})
  target_include_directories(gpumock_hip_images SYSTEM PRIVATE ${GPUMOCK_ZSTD_INCLUDE_DIR})
  target_link_libraries(gpumock_hip_images
    PUBLIC gpumock_device_code PRIVATE ${GPUMOCK_ZSTD} ZLIB::ZLIB)
endif()
