# How every target of the project is compiled, and where it lands.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  # Line tables are enough for a stack, and cost a fraction of full debug information.
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1" CACHE STRING "Flags of the Release build" FORCE)
endif()

# Most of the time of a build goes into headers, and batches read them once for many files.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 32)
endif()
if(CMAKE_UNITY_BUILD)
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
# A folder of their own, so that the fakes can never shadow a real driver by accident.
set(GPUMOCK_FAKES_DIR ${PROJECT_BINARY_DIR}/lib/gpumock)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
# GCC takes every source in a unity batch for a header.
if(CMAKE_UNITY_BUILD)
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endif()
if(GPUMOCK_WERROR)
  add_compile_options(-Werror)
endif()

# Every .cpp file in and below the current folder.
function(gpumock_sources variable)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# These libraries are never unloaded, since applications call drivers from static destructors. They
# bind their own functions, so that a loader's exports of the same names cannot take their place.
function(gpumock_place_with_fakes target)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${GPUMOCK_FAKES_DIR})
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
  # Clang leaves a sanitizer's runtime for the executable to supply.
  if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
    target_link_options(${target} PRIVATE LINKER:-z,defs)
  endif()
endfunction()
