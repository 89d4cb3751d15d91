file(GLOB profiles CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/profiles/*.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${profiles})
foreach(profile IN LISTS profiles)
  get_filename_component(name "${profile}" NAME_WLE)
  file(READ "${profile}" json)
  string(APPEND GPUMOCK_PROFILE_ROWS "      {\"${name}\", R\"json(${json})json\"},\n")
endforeach()
configure_file(config/built_in_profiles.cpp.in built_in_profiles.cpp @ONLY)

gpumock_sources(sources)
add_library(gpumock_core SHARED ${sources} ${CMAKE_CURRENT_BINARY_DIR}/built_in_profiles.cpp)
gpumock_place_with_fakes(gpumock_core)

# What every call runs through is one batch, so that it is optimised as a whole.
set_target_properties(gpumock_core PROPERTIES UNITY_BUILD_MODE GROUP VISIBILITY_INLINES_HIDDEN ON)
foreach(source IN LISTS sources)
  file(RELATIVE_PATH name ${CMAKE_CURRENT_SOURCE_DIR} ${source})
  if(name MATCHES "_trace\\.cpp$|fallible_calls|fault|recording|layers")
    set(group process)
  elseif(name MATCHES "_heap|heap_blocks|process_memory|roots|exit|pointer_search|kept|wiping")
    set(group exit)
  elseif(name MATCHES "/pool")
    set(group pools)
  elseif(name MATCHES "^(os|ledger|order|sim|calls)/"
      OR name MATCHES "/(site|current_call|stack_memo|journal|usage|blocks|ref|stream|capture)\\.cpp$")
    set(group calls)
  elseif(name MATCHES "^streams/")
    set(group graphs)
  else()
    set(group process)
  endif()
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()

target_include_directories(gpumock_core
  PUBLIC ${PROJECT_SOURCE_DIR}
  PRIVATE ${GPUMOCK_LIBDW_INCLUDE_DIR})
target_link_libraries(gpumock_core
  PUBLIC ${GPUMOCK_FMT} Threads::Threads
  PRIVATE nlohmann_json::nlohmann_json ${GPUMOCK_LIBDW} ${GPUMOCK_LIBELF} ZLIB::ZLIB ${CMAKE_DL_LIBS})
target_compile_options(gpumock_core PRIVATE -fno-semantic-interposition ${GPUMOCK_INLINE_FREELY})
# For os/wiping_delete.cpp.
target_link_options(gpumock_core PUBLIC LINKER:--wrap=_ZdlPvm)
target_compile_definitions(gpumock_core PRIVATE GPUMOCK_VERSION="${PROJECT_VERSION}")
