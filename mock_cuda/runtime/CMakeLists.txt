if(NOT EXISTS ${GPUMOCK_CUDA_INCLUDE_DIR}/cuda_runtime_api.h
    OR NOT EXISTS ${GPUMOCK_CUDA_INCLUDE_DIR}/crt/host_defines.h)
  message(STATUS "No cuda_runtime_api.h and crt/ beside cuda.h: leaving out the fake CUDA runtime")
  return()
endif()

# Only the runtime's headers: a toolkit has OpenCL's too, which must not replace the system's.
set(headers ${PROJECT_BINARY_DIR}/include/cudart)
file(MAKE_DIRECTORY ${headers})
foreach(pattern builtin_types.h channel_descriptor.h crt cuda*.h device_*.h driver_*.h
    library_types.h surface_types.h texture_types.h vector_*.h*)
  file(GLOB names RELATIVE ${GPUMOCK_CUDA_INCLUDE_DIR} ${GPUMOCK_CUDA_INCLUDE_DIR}/${pattern})
  foreach(name IN LISTS names)
    file(CREATE_LINK ${GPUMOCK_CUDA_INCLUDE_DIR}/${name} ${headers}/${name} SYMBOLIC)
  endforeach()
endforeach()
add_library(gpumock_cudart_headers INTERFACE)
target_include_directories(gpumock_cudart_headers SYSTEM INTERFACE ${headers})

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(mock_cudart SHARED ${sources})
add_library(gpumock::cudart ALIAS mock_cudart)
gpumock_place_with_fakes(mock_cudart)
set_target_properties(mock_cudart PROPERTIES OUTPUT_NAME cudart SOVERSION 13
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/libcudart.map VISIBILITY_INLINES_HIDDEN ON)
target_compile_definitions(mock_cudart PRIVATE CUDA_ENABLE_DEPRECATED)
target_link_libraries(mock_cudart PUBLIC gpumock_cudart_headers PRIVATE gpumock_core mock_cuda)
# DT_RPATH, so that it finds the fake driver even where LD_LIBRARY_PATH has a real one.
target_link_options(mock_cudart PRIVATE LINKER:--disable-new-dtags
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/libcudart.map)
# Nothing in it is hot, and it holds hundreds of instantiations.
set_source_files_properties(exports.cpp PROPERTIES COMPILE_OPTIONS "-O1;-g1")

add_library(mock_cudart_static STATIC static/forwarders.cpp)
add_library(gpumock::cudart_static ALIAS mock_cudart_static)
set_target_properties(mock_cudart_static PROPERTIES
  OUTPUT_NAME cudart_static ARCHIVE_OUTPUT_DIRECTORY ${GPUMOCK_FAKES_DIR})
target_include_directories(mock_cudart_static PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(mock_cudart_static PRIVATE
  CUDA_ENABLE_DEPRECATED GPUMOCK_CUDART="${GPUMOCK_FAKES_DIR}/libcudart.so.13")
# It must need no C++ or sanitizer library, and its tail calls keep it out of reported stacks.
target_compile_options(mock_cudart_static PRIVATE -O2 -g0 -fno-exceptions -fno-sanitize=all)
target_link_libraries(mock_cudart_static PUBLIC gpumock_cudart_headers ${CMAKE_DL_LIBS})
add_dependencies(mock_cudart_static mock_cudart)
add_dependencies(gpumock_fakes mock_cudart_static)
