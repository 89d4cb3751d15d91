gpumock_unit_tests(cuda_finding_tests LIBRARIES mock_cuda ${CMAKE_DL_LIBS})

# The stub is what programs link against, so it lists the symbols that they may need.
find_file(GPUMOCK_CUDA_STUB libcuda.so PATHS ${GPUMOCK_CUDA_INCLUDE_DIR}/..
  PATH_SUFFIXES lib/stubs lib64/stubs NO_DEFAULT_PATH)
target_compile_definitions(cuda_finding_tests PRIVATE CUDA_ENABLE_DEPRECATED
  GPUMOCK_CUDA_STUB="$<$<BOOL:${GPUMOCK_CUDA_STUB}>:${GPUMOCK_CUDA_STUB}>")

# It finds no libcuda.so.1 by itself, as on a machine with no driver.
add_executable(cuda_device_lister device_lister.c)
target_link_libraries(cuda_device_lister PRIVATE mock_cuda)
set_target_properties(cuda_device_lister PROPERTIES SKIP_BUILD_RPATH ON)
target_link_options(cuda_device_lister PRIVATE LINKER:-rpath-link,${GPUMOCK_FAKES_DIR})
target_compile_definitions(cuda_finding_tests PRIVATE
  GPUMOCK_DEVICE_LISTER="$<TARGET_FILE:cuda_device_lister>")
add_dependencies(unittests cuda_device_lister)

add_executable(cuda_process_user process_user.c)
target_link_libraries(cuda_process_user PRIVATE mock_cuda)
target_compile_definitions(cuda_finding_tests PRIVATE GPUMOCK_PROCESS_USER="$<TARGET_FILE:cuda_process_user>")
add_dependencies(unittests cuda_process_user)
