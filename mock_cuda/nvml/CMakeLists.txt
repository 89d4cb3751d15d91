# Not every toolkit has the header. ./dev installs NVIDIA's package of it here.
file(GLOB packages ${PROJECT_SOURCE_DIR}/build/tools/nvml-headers/lib/*/site-packages/nvidia/cu13/include)
find_path(GPUMOCK_NVML_INCLUDE_DIR nvml.h HINTS ${packages} ${GPUMOCK_CUDA_INCLUDE_DIR} NO_DEFAULT_PATH)
if(NOT GPUMOCK_NVML_INCLUDE_DIR)
  message(STATUS "No nvml.h (see GPUMOCK_NVML_INCLUDE_DIR): leaving out the fake NVML")
  return()
endif()
set(headers ${PROJECT_BINARY_DIR}/include/nvml)
file(MAKE_DIRECTORY ${headers})
file(CREATE_LINK ${GPUMOCK_NVML_INCLUDE_DIR}/nvml.h ${headers}/nvml.h SYMBOLIC)

file(GLOB sources CONFIGURE_DEPENDS *.cpp api/*.cpp abi/*.cpp)
gpumock_add_fake(fake mock_nvml EXPORTS nvml* SOURCES ${sources})
add_library(gpumock::nvml ALIAS ${fake})
target_include_directories(${fake} SYSTEM PUBLIC ${headers})
target_compile_definitions(${fake} PRIVATE CUDA_ENABLE_DEPRECATED)
# It has the deprecated functions too.
target_compile_options(${fake} PRIVATE -Wno-deprecated-declarations)
target_link_libraries(${fake} PRIVATE gpumock_core gpumock::cuda)
# As the fake runtime does, and for its reasons.
target_link_options(${fake} PRIVATE LINKER:--disable-new-dtags LINKER:--no-as-needed)
gpumock_compile_lightly(abi/exports.cpp)
