gpumock_unit_tests(cublas_tests LIBRARIES mock_cublas mock_cublas_lt mock_cudart mock_cuda ${CMAKE_DL_LIBS})

find_path(GPUMOCK_NVIDIA_LIBRARY_DIR libcublas.so.13 PATHS ${GPUMOCK_CUDA_INCLUDE_DIR}/..
  PATH_SUFFIXES lib lib64 NO_DEFAULT_PATH)
target_compile_definitions(cublas_tests PRIVATE
  NVIDIA_LIBRARIES="$<$<BOOL:${GPUMOCK_NVIDIA_LIBRARY_DIR}>:${GPUMOCK_NVIDIA_LIBRARY_DIR}>")
