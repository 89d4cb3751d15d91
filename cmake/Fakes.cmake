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

# Writes a version script that exports nothing but these: each a PATTERN or a NODE:PATTERN.
function(gpumock_write_version_script file)
  foreach(export IN LISTS ARGN)
    string(REGEX MATCH "^((.+):)?(.+)$" export ${export})
    list(APPEND nodes "_${CMAKE_MATCH_2}")
    string(APPEND symbols_${CMAKE_MATCH_2} "    ${CMAKE_MATCH_3};\n")
  endforeach()
  list(REMOVE_DUPLICATES nodes)
  list(SORT nodes)
  set(script "")
  set(rest "  local: *;\n}")
  foreach(key IN LISTS nodes)
    string(SUBSTRING ${key} 1 -1 node)
    string(APPEND script "${node} {\n  global:\n${symbols${key}}${rest};\n")
    set(rest "} ${node}")
  endforeach()
  file(CONFIGURE OUTPUT ${file} CONTENT "${script}")
endfunction()

# gpumock_add_fake(VARIABLE NAME [NO_LINK_NAME] EXPORTS [NODE:]PATTERN... SOURCES FILE...)
# A shared library, whose target goes into VARIABLE. core/os/sonames.hpp has its soname.
function(gpumock_add_fake variable name)
  cmake_parse_arguments(PARSE_ARGV 2 arg NO_LINK_NAME "" "EXPORTS;SOURCES")
  set(sonames ${PROJECT_SOURCE_DIR}/core/os/sonames.hpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sonames})
  file(READ ${sonames} text)
  string(REGEX MATCH " ${name} = \"(lib([^.]+)\\.so\\.?([0-9]*))\"" row "${text}")
  set(soname ${CMAKE_MATCH_1})
  set(stem ${CMAKE_MATCH_2})
  set(major ${CMAKE_MATCH_3})

  gpumock_name_target(target ${name})
  add_library(${target} SHARED ${arg_SOURCES})
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
  gpumock_write_version_script(${script} ${arg_EXPORTS})
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${stem} LINK_DEPENDS ${script}
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  gpumock_place_with_fakes(${target})
  target_compile_options(${target} PRIVATE ${GPUMOCK_INLINE_FREELY})

  # One that takes a real library's place also gets a name that no real driver has, to preload.
  if(major)
    if(arg_NO_LINK_NAME)
      set_target_properties(${target} PROPERTIES SUFFIX .so.${major})
    else()
      set_target_properties(${target} PROPERTIES SOVERSION ${major})
    endif()
    set(link ${GPUMOCK_FAKES_DIR}/preload-${soname})
    add_custom_command(TARGET ${target} POST_BUILD VERBATIM
      COMMAND ${CMAKE_COMMAND} -E create_symlink ${soname} ${link})
    if(GPUMOCK_INSTALL)
      install(FILES ${link} DESTINATION ${GPUMOCK_INSTALL_FAKES_DIR})
    endif()
  endif()

  add_dependencies(gpumock_fakes ${target})
  set_property(GLOBAL APPEND PROPERTY GPUMOCK_BUILT_FAKES ${name})
  set(${variable} ${target} PARENT_SCOPE)
endfunction()

# For the files that make a table's boundaries: hundreds of instantiations, with little to optimise.
function(gpumock_compile_lightly)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "${GPUMOCK_LIGHT_OPTIMISATION};-g1"
    SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
