# Builds gpumock itself, and its tests, with sanitizers. Programs that are built with a sanitizer
# do not need this: they run on the ordinary fakes.
include_guard(GLOBAL)

set(GPUMOCK_SANITIZE "" CACHE STRING
  "Instrument gpumock itself: address (with UndefinedBehaviorSanitizer) or thread")
set_property(CACHE GPUMOCK_SANITIZE PROPERTY STRINGS "" address thread)
if(NOT GPUMOCK_SANITIZE)
  return()
elseif(GPUMOCK_SANITIZE STREQUAL address)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
elseif(GPUMOCK_SANITIZE STREQUAL thread)
  set(sanitizers -fsanitize=thread)
else()
  message(FATAL_ERROR "GPUMOCK_SANITIZE is \"${GPUMOCK_SANITIZE}\", but must be address or thread")
endif()

add_compile_options(${sanitizers} -g1)
add_link_options(${sanitizers})
# Clang puts the runtime into the executable, and the fakes need its C++ half in a C program too.
add_link_options($<$<LINK_LANG_AND_ID:C,Clang>:--driver-mode=g++>)
