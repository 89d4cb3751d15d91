# Builds gpumock itself with sanitizers. Programs that are built with a sanitizer do not need this:
# they run on the ordinary fakes.
include_guard(GLOBAL)

set(GPUMOCK_SANITIZE "" CACHE STRING
  "Instrument gpumock itself: address (with UndefinedBehaviorSanitizer) or thread")
set_property(CACHE GPUMOCK_SANITIZE PROPERTY STRINGS "" address thread)
option(GPUMOCK_SANITIZE_FULLY "Also instrument the command, and run the slow tests" OFF)
# These four check each use of a pointer, in the standard library too, which adds half to the build.
set(GPUMOCK_UBSAN_LEAVE_OUT null,alignment,vptr,pointer-overflow CACHE STRING
  "The checks of UndefinedBehaviorSanitizer that GPUMOCK_SANITIZE leaves out")

get_directory_property(gpumock_options_without_sanitizers COMPILE_OPTIONS)
# Folders that are added from here on only link the sanitizer's runtime. Their objects are the same
# with any sanitizer or none, so a build folder can change between them and compile its tests once.
function(gpumock_stop_instrumenting)
  set_property(DIRECTORY PROPERTY COMPILE_OPTIONS ${gpumock_options_without_sanitizers})
endfunction()

# For files in which nothing is hot, and which are slow to optimise.
set(GPUMOCK_LIGHT_OPTIMISATION $<$<NOT:$<CONFIG:Debug,None>>:-O1>)

if(NOT GPUMOCK_SANITIZE)
  return()
elseif(GPUMOCK_SANITIZE STREQUAL address)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  if(GPUMOCK_UBSAN_LEAVE_OUT)
    list(APPEND sanitizers -fno-sanitize=${GPUMOCK_UBSAN_LEAVE_OUT})
  endif()
elseif(GPUMOCK_SANITIZE STREQUAL thread)
  set(sanitizers -fsanitize=thread)
else()
  message(FATAL_ERROR "GPUMOCK_SANITIZE is \"${GPUMOCK_SANITIZE}\", but must be address or thread")
endif()

# With instrumented code, this compiles as fast as no optimisation does.
set(GPUMOCK_LIGHT_OPTIMISATION -Og)
add_compile_options(${sanitizers} ${GPUMOCK_OPEN_ENUMS} -Og -g1)
add_link_options(${sanitizers})
# Clang puts the runtime into the executable, and the fakes need its C++ half in a C program too.
add_link_options($<$<LINK_LANG_AND_ID:C,Clang>:--driver-mode=g++>)
