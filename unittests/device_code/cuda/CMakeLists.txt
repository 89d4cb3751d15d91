gpumock_unit_tests(cuda_image_tests LIBRARIES gpumock_cuda_images gpumock_cuda_headers)

# Needs Clang, and -fsanitize=fuzzer-no-link,address in CMAKE_CXX_FLAGS.
if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_executable(cuda_images_fuzzer fuzzer.cpp)
  target_link_libraries(cuda_images_fuzzer PRIVATE gpumock_cuda_images)
  target_link_options(cuda_images_fuzzer PRIVATE -fsanitize=fuzzer)
endif()

set(images ${CMAKE_CURRENT_BINARY_DIR}/built)
target_compile_definitions(cuda_image_tests PRIVATE GPUMOCK_BUILT_IMAGES="${images}")

if(NOT GPUMOCK_NVCC)
  message(STATUS "No nvcc: the tests that read cubins and fatbins will skip")
  return()
endif()

function(add_test_image name source)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/inputs/${source})
  add_custom_command(OUTPUT ${images}/${name}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${images}
    COMMAND ${GPUMOCK_NVCC} ${ARGN} ${source} -o ${images}/${name}
    DEPENDS ${source} VERBATIM)
  set(outputs ${outputs} ${images}/${name} PARENT_SCOPE)
endfunction()

add_test_image(kernels.ptx kernels.cu -ptx -arch=sm_90 -lineinfo)
add_test_image(debug.ptx kernels.cu -ptx -arch=sm_90 -G)
add_test_image(kernels.cubin kernels.cu -cubin -arch=sm_90)
add_test_image(relocatable.cubin kernels.cu -cubin -arch=sm_90 -rdc=true)
add_test_image(helper.o helper.cu -c -arch=sm_90 -rdc=true)
add_test_image(helper.a helper.cu -lib -arch=sm_90 -rdc=true)
add_test_image(sm_80.cubin empty.ptx -cubin -arch=sm_80)
add_test_image(sm_100a.cubin empty.ptx -cubin -arch=sm_100a)
foreach(mode none speed size)
  add_test_image(${mode}.fatbin empty.ptx -fatbin -Xfatbin -compress-all --compress-mode=${mode}
    -gencode arch=compute_80,code=sm_86 -gencode arch=compute_90a,code=sm_90a
    -gencode arch=compute_80,code=sm_80 -gencode arch=compute_80,code=compute_80)
endforeach()
add_test_image(newer_ptx.fatbin kernels.cu -fatbin -gencode arch=compute_90,code=sm_90
  -gencode arch=compute_120,code=compute_120 -gencode arch=compute_100,code=compute_100)
add_custom_target(cuda_test_images DEPENDS ${outputs})
add_dependencies(unittests cuda_test_images)
