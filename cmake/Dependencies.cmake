# What every build needs, and what the fake OpenCL does. The other fakes look for their own.

set(missing_things "")
set(missing_packages "")
# Notes THING, and its Debian PACKAGE, unless the condition that follows holds.
macro(gpumock_require thing package)
  if(NOT (${ARGN}))
    string(APPEND missing_things "\n  ${thing}")
    string(APPEND missing_packages " ${package}")
  endif()
endmacro()

find_package(Threads REQUIRED)

# A parent project may have built these itself, but seldom as position-independent code.
set(GPUMOCK_FMT fmt::fmt)
if(TARGET fmt::fmt-header-only AND GPUMOCK_IS_EMBEDDED)
  set(GPUMOCK_FMT fmt::fmt-header-only)
elseif(NOT TARGET fmt::fmt)
  find_package(fmt QUIET)
endif()
if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.10 QUIET)
endif()
if(NOT TARGET CLI11::CLI11)
  find_package(CLI11 QUIET)
endif()
gpumock_require(fmt libfmt-dev TARGET ${GPUMOCK_FMT})
gpumock_require("nlohmann/json 3.10 or later" nlohmann-json3-dev TARGET nlohmann_json::nlohmann_json)
gpumock_require(CLI11 libcli11-dev TARGET CLI11::CLI11)

find_path(GPUMOCK_LIBDW_INCLUDE_DIR elfutils/libdwfl.h)
find_library(GPUMOCK_LIBDW dw)
find_library(GPUMOCK_LIBELF elf)
find_path(GPUMOCK_SPIRV_INCLUDE_DIR spirv/unified1/spirv.hpp)
gpumock_require("libdw of elfutils" libdw-dev GPUMOCK_LIBDW_INCLUDE_DIR AND GPUMOCK_LIBDW)
gpumock_require("libelf of elfutils" libelf-dev GPUMOCK_LIBELF)
find_package(ZLIB QUIET)
gpumock_require(zlib zlib1g-dev TARGET ZLIB::ZLIB)
gpumock_require("the SPIR-V headers" spirv-headers GPUMOCK_SPIRV_INCLUDE_DIR)

# The one version of LLVM for which both Debian 12 and Ubuntu 24.04 have the translator and libclc.
set(GPUMOCK_LLVM_MAJOR 15)
set(llvm_root /usr/lib/llvm-${GPUMOCK_LLVM_MAJOR})
find_library(GPUMOCK_LLVM_LIBRARY LLVM-${GPUMOCK_LLVM_MAJOR} HINTS ${llvm_root}/lib)
find_path(GPUMOCK_LLVM_INCLUDE_DIR llvm/IR/Module.h HINTS ${llvm_root}/include)
find_program(GPUMOCK_SPIRV_TRANSLATOR llvm-spirv-${GPUMOCK_LLVM_MAJOR})
find_file(GPUMOCK_LIBCLC nvptx64--.bc PATH_SUFFIXES lib/clc share/clc)
find_path(GPUMOCK_XXHASH_INCLUDE_DIR xxhash.h)
gpumock_require("LLVM ${GPUMOCK_LLVM_MAJOR}" llvm-${GPUMOCK_LLVM_MAJOR}-dev
  GPUMOCK_LLVM_LIBRARY AND GPUMOCK_LLVM_INCLUDE_DIR)
gpumock_require("its SPIR-V translator" llvm-spirv-${GPUMOCK_LLVM_MAJOR} GPUMOCK_SPIRV_TRANSLATOR)
gpumock_require("its libclc" libclc-${GPUMOCK_LLVM_MAJOR} GPUMOCK_LIBCLC)
gpumock_require(xxHash libxxhash-dev GPUMOCK_XXHASH_INCLUDE_DIR)

if(opencl IN_LIST GPUMOCK_WANTED_FAKES OR hip IN_LIST GPUMOCK_WANTED_FAKES)
  set(note "unless GPUMOCK_FAKES leaves out opencl and hip")
  find_library(GPUMOCK_CLANG_LIBRARY libclang-cpp.so.${GPUMOCK_LLVM_MAJOR} HINTS ${llvm_root}/lib)
  find_path(GPUMOCK_CLANG_INCLUDE_DIR clang/CodeGen/ModuleBuilder.h HINTS ${GPUMOCK_LLVM_INCLUDE_DIR} ${llvm_root}/include)
  file(GLOB clang_folders ${llvm_root}/lib/clang/${GPUMOCK_LLVM_MAJOR}*)
  find_path(GPUMOCK_CLANG_RESOURCE_DIR include/opencl-c-base.h HINTS ${clang_folders})
  gpumock_require("clang ${GPUMOCK_LLVM_MAJOR}, ${note}" "libclang-${GPUMOCK_LLVM_MAJOR}-dev libclang-cpp${GPUMOCK_LLVM_MAJOR}-dev"
    GPUMOCK_CLANG_LIBRARY AND GPUMOCK_CLANG_INCLUDE_DIR AND GPUMOCK_CLANG_RESOURCE_DIR)
endif()

if(opencl IN_LIST GPUMOCK_WANTED_FAKES)
  find_path(GPUMOCK_OPENCL_INCLUDE_DIR CL/cl_icd.h)
  set(note "unless GPUMOCK_FAKES leaves out opencl")
  gpumock_require("the OpenCL headers, ${note}" opencl-c-headers GPUMOCK_OPENCL_INCLUDE_DIR)

  add_library(gpumock_opencl_headers INTERFACE)
  target_include_directories(gpumock_opencl_headers SYSTEM INTERFACE ${GPUMOCK_OPENCL_INCLUDE_DIR})

  # For the project's own code, which implements or tests every version of the API.
  add_library(gpumock_whole_opencl INTERFACE)
  target_link_libraries(gpumock_whole_opencl INTERFACE gpumock_opencl_headers)
  target_compile_definitions(gpumock_whole_opencl INTERFACE CL_TARGET_OPENCL_VERSION=300)
  foreach(version 1_0 1_1 1_2 2_0 2_1 2_2)
    target_compile_definitions(gpumock_whole_opencl INTERFACE CL_USE_DEPRECATED_OPENCL_${version}_APIS)
  endforeach()
endif()

if(NOT GPUMOCK_IS_EMBEDDED AND NOT TARGET GTest::gmock)
  find_package(GTest CONFIG QUIET)
endif()
if(GPUMOCK_BUILD_TESTS)
  find_library(GPUMOCK_OPENCL_LOADER OpenCL)
  find_program(GPUMOCK_NVCC nvcc HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin)
  set(note "unless GPUMOCK_BUILD_TESTS is off")
  gpumock_require("GoogleTest with GoogleMock, ${note}" libgmock-dev TARGET GTest::gmock)
  gpumock_require("an OpenCL loader, ${note}" ocl-icd-opencl-dev GPUMOCK_OPENCL_LOADER)
endif()

if(missing_things)
  message(FATAL_ERROR "gpumock needs:${missing_things}\n"
    "On Debian and Ubuntu:\n  sudo apt-get install${missing_packages}\n"
    "If they are installed in an unusual place, add it to CMAKE_PREFIX_PATH.")
endif()
