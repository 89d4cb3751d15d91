set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/../programs)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

add_executable(image_formats image_formats.c)
target_link_libraries(image_formats PRIVATE gpumock_whole_opencl ${GPUMOCK_OPENCL_LOADER})
add_library(broken_driver MODULE broken_driver.c)
add_dependencies(unittests image_formats broken_driver)

if(NOT TARGET mock_cuda)
  return()
endif()

add_executable(cuda_facts cuda_facts.c)
target_link_libraries(cuda_facts PRIVATE mock_cuda)
set_target_properties(cuda_facts PROPERTIES SKIP_BUILD_RPATH ON)
target_link_options(cuda_facts PRIVATE LINKER:-rpath-link,${GPUMOCK_FAKES_DIR})

# Its DT_RPATH leads to the fake, ahead of every other search path.
add_executable(late_cuda_user late_cuda_user.c)
target_link_libraries(late_cuda_user PRIVATE gpumock::control ${CMAKE_DL_LIBS})
set_target_properties(late_cuda_user PROPERTIES BUILD_RPATH ${GPUMOCK_FAKES_DIR})
target_link_options(late_cuda_user PRIVATE LINKER:--disable-new-dtags)
add_dependencies(unittests cuda_facts late_cuda_user)
