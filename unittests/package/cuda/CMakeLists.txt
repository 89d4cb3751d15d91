# Each way in which a project links CUDA. Every program passes, and fails when told to leak.
cmake_minimum_required(VERSION 3.22)
set(CMAKE_CUDA_ARCHITECTURES 80-real)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CUDA_STANDARD 17)
project(cuda C CXX CUDA)
enable_testing()
find_package(CUDAToolkit REQUIRED)

add_library(my_kernels ../sources/kernel.cu)
add_executable(my_app ../sources/launcher.c)
target_link_libraries(my_app PRIVATE my_kernels)

find_package(gpumock REQUIRED COMPONENTS cudart)
gpumock_add_test(NAME my_app COMMAND my_app)
gpumock_add_test(NAME my_app.leak COMMAND my_app leak OPTIONS --device-code skip)

# The program reaches LIBRARY through a library of its own, which it is given after its tests.
function(add_user name type source library)
  add_executable(${name} ../sources/launcher.c)
  gpumock_add_test(NAME ${name} COMMAND ${name})
  gpumock_add_test(NAME ${name}.leak COMMAND ${name} leak)
  add_library(${name}_library ${type} ../sources/${source})
  target_link_libraries(${name}_library PRIVATE ${library})
  target_link_libraries(${name} PRIVATE ${name}_library)
endfunction()

add_user(static_cudart STATIC cudart_user.c CUDA::cudart_static)
add_user(static_cudart_in_shared SHARED cudart_user.c CUDA::cudart_static)
add_user(shared_cudart STATIC cudart_user.c CUDA::cudart)
add_user(driver SHARED driver_user.c CUDA::cuda_driver)

find_package(GTest REQUIRED)
add_executable(kernel_tests ../sources/kernel_tests.cu)
target_compile_definitions(kernel_tests PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
target_link_libraries(kernel_tests PRIVATE gpumock::gtest GTest::gtest_main)
gpumock_discover_tests(kernel_tests)
