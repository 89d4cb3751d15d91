if(NOT cudart_headers)
  message(STATUS "No cuda_runtime_api.h and crt/ beside cuda.h: leaving out the fake CUDA runtime")
  return()
endif()
add_library(gpumock_cudart_headers INTERFACE)
target_include_directories(gpumock_cudart_headers SYSTEM INTERFACE ${cudart_headers})

file(GLOB sources CONFIGURE_DEPENDS *.cpp abi/*.cpp)
gpumock_add_fake(fake mock_cudart EXPORTS libcudart.so.13:cuda* libcudart.so.13:__cuda*
  libcudart.so.13:gpumock_cuda_runtime SOURCES ${sources})
add_library(gpumock::cudart ALIAS ${fake})
target_compile_definitions(${fake} PRIVATE CUDA_ENABLE_DEPRECATED)
target_link_libraries(${fake} PUBLIC gpumock_cudart_headers PRIVATE gpumock_cuda_hip gpumock::cuda)
# DT_RPATH, so that it finds the fake driver even where LD_LIBRARY_PATH has a real one. Its one
# reference to the driver is weak, which alone would not make the linker keep that library.
target_link_options(${fake} PRIVATE LINKER:--disable-new-dtags LINKER:--no-as-needed)
gpumock_compile_lightly(abi/exports.cpp)

file(GLOB sources CONFIGURE_DEPENDS cuda_12/*.cpp)
gpumock_add_fake(older mock_cudart_12 NO_LINK_NAME EXPORTS libcudart.so.12:cuda* libcudart.so.12:__cuda*
  SOURCES ${sources})
target_compile_definitions(${older} PRIVATE CUDA_ENABLE_DEPRECATED)
target_link_libraries(${older} PRIVATE gpumock_cudart_headers gpumock_core ${CMAKE_DL_LIBS})
add_dependencies(${older} ${fake})

# The static library must need no C++ or sanitizer library, and must suit any compiler's linker. Its
# tail calls keep it out of reported stacks.
add_compile_options(-O2 -g0 -fno-exceptions -fno-sanitize=all -fno-lto)
include_directories(${PROJECT_SOURCE_DIR})

add_library(gpumock_cudart_forwarders OBJECT static/forwarders.cpp)
target_compile_definitions(gpumock_cudart_forwarders PRIVATE CUDA_ENABLE_DEPRECATED)
target_link_libraries(gpumock_cudart_forwarders PRIVATE gpumock_cudart_headers)

# A libcudart_static.a in FOLDER, which expects the shared library in HOME.
function(gpumock_add_static_cudart target folder home)
  add_library(${target} STATIC static/shared_runtime.cpp $<TARGET_OBJECTS:gpumock_cudart_forwarders>)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME cudart_static ARCHIVE_OUTPUT_DIRECTORY ${folder})
  target_compile_definitions(${target} PRIVATE
    GPUMOCK_HOME="${home}" GPUMOCK_COMMAND_TO_FAKES="${GPUMOCK_COMMAND_TO_FAKES}")
  add_dependencies(${target} ${fake})
  add_dependencies(gpumock_fakes ${target})
endfunction()

gpumock_name_target(archive mock_cudart_static)
gpumock_add_static_cudart(${archive} ${GPUMOCK_FAKES_DIR} ${GPUMOCK_FAKES_DIR})
add_library(gpumock::cudart_static ALIAS ${archive})
target_link_libraries(${archive} PUBLIC gpumock_cudart_headers ${CMAKE_DL_LIBS})

if(GPUMOCK_INSTALL)
  gpumock_add_static_cudart(gpumock_cudart_static_to_install
    ${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_INSTALL_FULL_LIBDIR}/gpumock)
  install(TARGETS gpumock_cudart_static_to_install DESTINATION ${GPUMOCK_INSTALL_FAKES_DIR})
endif()
