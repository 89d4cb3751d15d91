# Which fakes are built, and what their targets are called.

set(GPUMOCK_ALL_FAKES opencl cuda level_zero hip)
string(REGEX MATCHALL "[^;, ]+" GPUMOCK_WANTED_FAKES "${GPUMOCK_FAKES}")
foreach(fake IN LISTS GPUMOCK_WANTED_FAKES)
  if(NOT fake IN_LIST GPUMOCK_ALL_FAKES)
    list(JOIN GPUMOCK_ALL_FAKES ", " names)
    message(FATAL_ERROR "GPUMOCK_FAKES: unknown fake \"${fake}\"; expected any of ${names}")
  endif()
endforeach()
if(NOT GPUMOCK_WANTED_FAKES)
  set(GPUMOCK_WANTED_FAKES ${GPUMOCK_ALL_FAKES})
endif()
if(GPUMOCK_BUILD_TESTS AND NOT opencl IN_LIST GPUMOCK_WANTED_FAKES)
  message(FATAL_ERROR "gpumock's own tests need opencl in GPUMOCK_FAKES; see GPUMOCK_BUILD_TESTS")
endif()

function(gpumock_add_fakes)
  add_custom_target(gpumock_fakes)
  foreach(fake IN LISTS GPUMOCK_ALL_FAKES)
    if(fake IN_LIST GPUMOCK_WANTED_FAKES)
      add_subdirectory(mock_${fake})
    endif()
  endforeach()
endfunction()

# A fake that was asked for by name is never left out.
function(gpumock_leave_out fake reason)
  if(GPUMOCK_FAKES)
    message(FATAL_ERROR "GPUMOCK_FAKES has ${fake}, which cannot be built: ${reason}")
  endif()
  message(STATUS "${reason}: leaving out the ${fake} fake")
endfunction()

function(gpumock_alias_if_free name)
  if(NOT TARGET ${name})
    add_library(${name} ALIAS gpumock_${name})
  endif()
endfunction()

# A parent project may well have a mock_cuda of its own. Under one, the target gets a prefix, and
# also its plain name if the parent has no use for that.
function(gpumock_name_target variable name)
  if(GPUMOCK_IS_EMBEDDED)
    cmake_language(EVAL CODE
      "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]] CALL gpumock_alias_if_free ${name})")
    set(name gpumock_${name})
  endif()
  set(${variable} ${name} PARENT_SCOPE)
endfunction()

# gpumock_add_fake(VARIABLE NAME SOURCE...): a shared library, whose target goes into VARIABLE.
function(gpumock_add_fake variable name)
  gpumock_name_target(target ${name})
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name})
  gpumock_place_with_fakes(${target})
  add_dependencies(gpumock_fakes ${target})
  set_property(GLOBAL APPEND PROPERTY GPUMOCK_BUILT_FAKES ${name})
  set(${variable} ${target} PARENT_SCOPE)
endfunction()

# A name that no real driver has, for core/process/linked_drivers.cpp.
function(gpumock_add_preload_name target file)
  set(link ${GPUMOCK_FAKES_DIR}/preload-${file})
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -E create_symlink ${file} ${link})
  if(GPUMOCK_INSTALL)
    install(FILES ${link} DESTINATION ${GPUMOCK_INSTALL_FAKES_DIR})
  endif()
endfunction()
