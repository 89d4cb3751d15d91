find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(GTest CONFIG REQUIRED)

find_path(GPUMOCK_LIBDW_INCLUDE_DIR elfutils/libdwfl.h REQUIRED)
find_library(GPUMOCK_LIBDW dw REQUIRED)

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
