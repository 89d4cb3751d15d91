find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(GTest CONFIG REQUIRED)

find_path(GPUMOCK_LIBDW_INCLUDE_DIR elfutils/libdwfl.h REQUIRED)
find_library(GPUMOCK_LIBDW dw REQUIRED)
find_library(GPUMOCK_LIBELF elf REQUIRED)
find_path(GPUMOCK_SPIRV_INCLUDE_DIR spirv/unified1/spirv.hpp REQUIRED)

# Only libclang's headers are needed to build: the library is opened on first use.
file(GLOB llvm_roots /usr/lib/llvm-*)
find_path(GPUMOCK_LIBCLANG_INCLUDE_DIR clang-c/Index.h
  HINTS ${llvm_roots} PATH_SUFFIXES include REQUIRED)

find_path(GPUMOCK_OPENCL_INCLUDE_DIR CL/cl_icd.h REQUIRED)
add_library(gpumock_opencl_headers INTERFACE)
target_include_directories(gpumock_opencl_headers SYSTEM INTERFACE ${GPUMOCK_OPENCL_INCLUDE_DIR})

# For the project's own code, which implements or tests every version of the API.
add_library(gpumock_whole_opencl INTERFACE)
target_link_libraries(gpumock_whole_opencl INTERFACE gpumock_opencl_headers)
target_compile_definitions(gpumock_whole_opencl INTERFACE CL_TARGET_OPENCL_VERSION=300)
foreach(version 1_0 1_1 1_2 2_0 2_1 2_2)
  target_compile_definitions(gpumock_whole_opencl INTERFACE CL_USE_DEPRECATED_OPENCL_${version}_APIS)
endforeach()

# From a toolkit, or from NVIDIA's header packages, which ./dev installs when there is none.
find_program(GPUMOCK_NVCC nvcc HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin)
get_filename_component(nvcc_folder "${GPUMOCK_NVCC}" DIRECTORY)
file(GLOB cuda_header_packages ${PROJECT_SOURCE_DIR}/build/tools/cuda-headers/lib/*/site-packages/nvidia/cu13)
set(cuda_roots $ENV{CUDA_HOME} ${nvcc_folder}/.. /usr/local/cuda ${cuda_header_packages} /usr)
if(NOT DEFINED GPUMOCK_CUDA_INCLUDE_DIR)
  foreach(root IN LISTS cuda_roots)
    if(EXISTS ${root}/include/cuda.h)
      file(STRINGS ${root}/include/cuda.h version REGEX "^#define CUDA_VERSION 13[0-9][0-9][0-9]$")
      if(version)
        get_filename_component(folder ${root}/include REALPATH)
        set(GPUMOCK_CUDA_INCLUDE_DIR ${folder} CACHE PATH "The folder of CUDA 13's cuda.h; empty for none")
        break()
      endif()
    endif()
  endforeach()
endif()
if(GPUMOCK_CUDA_INCLUDE_DIR)
  # A toolkit has OpenCL headers too, which must not take the place of the system's.
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/cuda)
  file(CREATE_LINK ${GPUMOCK_CUDA_INCLUDE_DIR}/cuda.h ${PROJECT_BINARY_DIR}/include/cuda/cuda.h SYMBOLIC)
  add_library(gpumock_cuda_headers INTERFACE)
  target_include_directories(gpumock_cuda_headers SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/include/cuda)
else()
  message(STATUS "No CUDA 13 cuda.h (see GPUMOCK_CUDA_INCLUDE_DIR): leaving out the fake CUDA driver")
endif()
