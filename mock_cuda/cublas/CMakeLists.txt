file(GLOB packages ${PROJECT_SOURCE_DIR}/build/tools/cublas-headers/targets/*/include)
find_path(GPUMOCK_CUBLAS_INCLUDE_DIR cublasLt.h HINTS ${GPUMOCK_CUDA_INCLUDE_DIR} ${packages} NO_DEFAULT_PATH)
if(NOT cudart_headers OR NOT GPUMOCK_CUBLAS_INCLUDE_DIR OR NOT EXISTS ${GPUMOCK_CUDA_INCLUDE_DIR}/nv/target)
  message(STATUS "No cublasLt.h or no nv/target (see GPUMOCK_CUBLAS_INCLUDE_DIR): leaving out the fake cuBLAS")
  return()
endif()
# The archive with no threads. Linked in and hidden, it cannot clash with another BLAS in the process.
find_library(GPUMOCK_BLIS_LIBRARY libblis.a PATH_SUFFIXES blis-serial)
find_path(GPUMOCK_BLIS_INCLUDE_DIR blis.h PATH_SUFFIXES blis-serial)
if(NOT GPUMOCK_BLIS_LIBRARY OR NOT GPUMOCK_BLIS_INCLUDE_DIR)
  message(STATUS "No BLIS (libblis-serial-dev): leaving out the fake cuBLAS")
  return()
endif()

if(GPUMOCK_INSTALL)
  install(FILES /usr/share/doc/libblis-serial-dev/copyright RENAME BLIS-LICENSE OPTIONAL
    DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/gpumock)
endif()

set(headers ${PROJECT_BINARY_DIR}/include/cublas)
gpumock_link_cuda_headers(${headers} cuComplex.h nv)
foreach(name cublas.h cublas_api.h cublas_v2.h cublasLt.h)
  file(CREATE_LINK ${GPUMOCK_CUBLAS_INCLUDE_DIR}/${name} ${headers}/${name} SYMBOLIC)
endforeach()
add_library(gpumock_cublas_headers INTERFACE)
target_include_directories(gpumock_cublas_headers SYSTEM INTERFACE ${headers})
target_link_libraries(gpumock_cublas_headers INTERFACE gpumock_cudart_headers)

file(GLOB sources CONFIGURE_DEPENDS api/*.cpp compute/*.cpp objects/*.cpp)
gpumock_add_fake(implementation mock_cublas_implementation
  EXPORTS _ZN7gpumock6cublas10boundaries* SOURCES ${sources} abi/boundaries.cpp)
target_compile_definitions(${implementation} PRIVATE CUDA_ENABLE_DEPRECATED)
target_include_directories(${implementation} SYSTEM PRIVATE ${GPUMOCK_BLIS_INCLUDE_DIR})
target_link_libraries(${implementation}
  PRIVATE gpumock_cublas_headers gpumock_core gpumock::cuda ${GPUMOCK_BLIS_LIBRARY})
# As the fake runtime does, and for its reasons.
target_link_options(${implementation} PRIVATE LINKER:--disable-new-dtags LINKER:--no-as-needed)
gpumock_compile_lightly(abi/boundaries.cpp abi/exports.cpp)

# One library with the symbols of a table, for CUDA 13 and for CUDA 12.
function(gpumock_add_cublas_library name stem table)
  gpumock_name_target(exports mock_${name}_exports)
  add_library(${exports} OBJECT abi/exports.cpp)
  target_include_directories(${exports} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${exports} PRIVATE TABLE="mock_cuda/cublas/abi/${table}")
  target_link_libraries(${exports} PRIVATE gpumock_cublas_headers ${GPUMOCK_FMT})
  set(sources abi/cuda_version.cpp $<TARGET_OBJECTS:${exports}>)
  gpumock_add_fake(newer mock_${name} EXPORTS lib${stem}.so.13:cublas* SOURCES ${sources})
  gpumock_add_fake(older mock_${name}_12 NO_LINK_NAME EXPORTS lib${stem}.so.12:cublas* SOURCES ${sources})
  target_compile_definitions(${newer} PRIVATE GPUMOCK_CUDA_VERSION=13000)
  target_compile_definitions(${older} PRIVATE GPUMOCK_CUDA_VERSION=12080)
  target_link_libraries(${newer} PRIVATE ${implementation} gpumock_core INTERFACE gpumock_cublas_headers)
  target_link_libraries(${older} PRIVATE ${implementation} gpumock_core)
  add_library(gpumock::${name} ALIAS ${newer})
  add_dependencies(${newer} ${older})
endfunction()

gpumock_add_cublas_library(cublas cublas blas.def)
gpumock_add_cublas_library(cublas_lt cublasLt lt.def)
