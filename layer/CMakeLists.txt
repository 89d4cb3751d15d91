# The checks over real drivers. Each layer needs the headers of its fake, and nothing else of it.
file(GLOB shared_sources CONFIGURE_DEPENDS *.cpp)
add_library(gpumock_layer STATIC ${shared_sources})
set_target_properties(gpumock_layer PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(gpumock_layer PUBLIC gpumock_core ${CMAKE_DL_LIBS})

# The jumps that pass calls on are this processor's.
string(REGEX MATCH "^(x86_64|AMD64)$" has_jumps ${CMAKE_SYSTEM_PROCESSOR})

# Gives a library the names of the one that it stands before, in a folder that has nothing else.
function(go_by_names target folder soname link_name)
  set_target_properties(${target} PROPERTIES NO_SONAME ON)
  target_link_options(${target} PRIVATE LINKER:-soname,${soname})
  gpumock_set_search_path(${target} "$ORIGIN/.." "$ORIGIN")
  set(folder ${GPUMOCK_FAKES_DIR}/${folder}-layer)
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND ${CMAKE_COMMAND} -E create_symlink ../$<TARGET_FILE_NAME:${target}> ${folder}/${soname}
    COMMAND ${CMAKE_COMMAND} -E create_symlink ${soname} ${folder}/${link_name})
  if(GPUMOCK_INSTALL)
    install(DIRECTORY ${folder} DESTINATION ${GPUMOCK_INSTALL_FAKES_DIR})
  endif()
endfunction()

if(TARGET mock_opencl OR TARGET gpumock_mock_opencl)
  file(GLOB sources CONFIGURE_DEPENDS opencl/*.cpp)
  gpumock_add_fake(layer opencl_layer EXPORTS clGetLayerInfo clInitLayer
    SOURCES ${sources} ../mock_opencl/abi/codes.cpp)
  target_link_libraries(${layer} PRIVATE gpumock_layer gpumock_whole_opencl)
  gpumock_compile_lightly(opencl/exports.cpp)
  if(has_jumps)
    add_library(gpumock_opencl_front SHARED opencl/loader/front.cpp)
    set_target_properties(gpumock_opencl_front PROPERTIES CXX_VISIBILITY_PRESET hidden)
    target_link_libraries(gpumock_opencl_front PRIVATE gpumock_core gpumock_whole_opencl ${CMAKE_DL_LIBS})
    target_link_options(gpumock_opencl_front PRIVATE
      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/opencl/loader/versions.map)
    gpumock_place_with_fakes(gpumock_opencl_front)
    go_by_names(gpumock_opencl_front opencl libOpenCL.so.1 libOpenCL.so)
    add_dependencies(gpumock_fakes gpumock_opencl_front)
  endif()
endif()

if(TARGET gpumock::cuda AND has_jumps)
  file(GLOB sources CONFIGURE_DEPENDS cuda/*.cpp)
  gpumock_add_fake(layer cuda_layer EXPORTS cu* SOURCES ${sources})
  target_compile_definitions(${layer} PRIVATE CUDA_ENABLE_DEPRECATED)
  target_link_libraries(${layer} PRIVATE gpumock_layer gpumock_cuda_headers)
  gpumock_compile_lightly(cuda/exports.cpp)
  go_by_names(${layer} cuda libcuda.so.1 libcuda.so)
endif()
