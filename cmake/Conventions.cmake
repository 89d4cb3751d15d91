# How every target of the project is compiled, and where it lands.

# Part of a project that only wants to use gpumock.
set(GPUMOCK_IS_EMBEDDED OFF)
if(NOT PROJECT_IS_TOP_LEVEL AND NOT GPUMOCK_BUILD_TESTS)
  set(GPUMOCK_IS_EMBEDDED ON)
endif()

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
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

# The binaries find each other by name and place, whatever a parent project prefers for its own.
foreach(configuration IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
  string(TOUPPER ${configuration} configuration)
  set(CMAKE_${configuration}_POSTFIX "")
  foreach(kind RUNTIME LIBRARY ARCHIVE)
    unset(CMAKE_${kind}_OUTPUT_DIRECTORY_${configuration})
  endforeach()
endforeach()
set(CMAKE_SKIP_RPATH OFF)
set(CMAKE_SKIP_INSTALL_RPATH OFF)

set(output ${PROJECT_BINARY_DIR})
if(CMAKE_CONFIGURATION_TYPES)
  string(APPEND output /$<CONFIG>)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${output}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${output}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${output}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
# A folder of their own, so that the fakes can never shadow a real driver by accident.
set(GPUMOCK_FAKES_DIR ${output}/lib/gpumock)

set(GPUMOCK_COMMAND_TO_FAKES ../lib/gpumock)
# GNUInstallDirs would also move what a parent project installs.
if(GPUMOCK_INSTALL)
  include(GNUInstallDirs)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME gpumock)
  set(GPUMOCK_INSTALL_FAKES_DIR ${CMAKE_INSTALL_LIBDIR}/gpumock)
  file(RELATIVE_PATH GPUMOCK_COMMAND_TO_FAKES
    ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/gpumock)
endif()

# The APIs are C, where a caller may pass any integer for an enumeration. A fake must reject it.
set(GPUMOCK_OPEN_ENUMS $<$<COMPILE_LANGUAGE:CXX>:-fno-strict-enums> -fno-sanitize=enum)

if(GPUMOCK_IS_EMBEDDED)
  # The parent's sanitizers and standard library apply here too. Its house rules do not.
  add_compile_options(-w -fexceptions -frtti ${GPUMOCK_OPEN_ENUMS})
  set(CMAKE_CXX_VISIBILITY_PRESET default)
  foreach(tool AUTOMOC AUTOUIC CXX_CLANG_TIDY CXX_CPPCHECK CXX_CPPLINT CXX_INCLUDE_WHAT_YOU_USE)
    set(CMAKE_${tool} "")
  endforeach()
else()
  add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
endif()
# GCC takes every source in a unity batch for a header.
if(CMAKE_UNITY_BUILD)
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endif()
# GCC would spend a sixth of its time on collecting garbage, to save 400 MB.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=524288>)
# A call is many small functions, and GCC stops inlining them once a large batch has grown a little.
set(GPUMOCK_INLINE_FREELY "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=inline-unit-growth=200;--param=max-inline-insns-auto=40;--param=large-function-growth=300>")
if(GPUMOCK_WERROR)
  add_compile_options(-Werror)
endif()

# Every .cpp file in and below the current folder.
function(gpumock_sources variable)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# Each binary has one search path, relative to itself, that suits both the build and an installed
# tree. CMake would otherwise pad it with empty entries, which stand for the current folder.
function(gpumock_set_search_path target)
  set(folders ${ARGN})
  list(APPEND folders ${CMAKE_INSTALL_RPATH})
  list(REMOVE_DUPLICATES folders)
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH "${folders}" BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

# These libraries are never unloaded, since applications call drivers from static destructors. They
# bind their own functions, so that a loader's exports of the same names cannot take their place.
function(gpumock_place_with_fakes target)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${GPUMOCK_FAKES_DIR})
  gpumock_set_search_path(${target} "$ORIGIN")
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
  # Clang leaves a sanitizer's runtime for the executable to supply, and a parent may ask for one.
  if(NOT GPUMOCK_IS_EMBEDDED AND NOT GPUMOCK_SANITIZE AND NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
    target_link_options(${target} PRIVATE LINKER:-z,defs)
  endif()
  if(GPUMOCK_INSTALL)
    install(TARGETS ${target} DESTINATION ${GPUMOCK_INSTALL_FAKES_DIR})
  endif()
endfunction()
