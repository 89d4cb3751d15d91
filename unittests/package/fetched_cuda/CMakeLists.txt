# A CUDA project that builds gpumock itself.
cmake_minimum_required(VERSION 3.22)
set(CMAKE_CUDA_ARCHITECTURES 80)
project(fetched_cuda C CXX CUDA)
enable_testing()

include(FetchContent)
set(GPUMOCK_FAKES cuda CACHE STRING "The fakes to build")
FetchContent_Declare(gpumock GIT_REPOSITORY ${GPUMOCK_URL} GIT_TAG main)
FetchContent_MakeAvailable(gpumock)

add_executable(sines ../sources/sines.cu)
target_compile_options(sines PRIVATE -lineinfo)
gpumock_add_test(NAME sines COMMAND sines)
gpumock_add_test(NAME sines.overrun COMMAND sines overrun)
