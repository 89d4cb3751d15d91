# A project whose own GoogleTest comes after gpumock.
cmake_minimum_required(VERSION 3.22)
project(own_googletest C CXX)
enable_testing()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(OpenCL REQUIRED)
find_package(gpumock REQUIRED)

add_executable(my_tests ../sources/my_tests.cpp)
target_compile_definitions(my_tests PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(my_tests PRIVATE gpumock::gtest gtest_main OpenCL::OpenCL)
gpumock_discover_tests(my_tests)

include(FetchContent)
FetchContent_Declare(googletest SOURCE_DIR ${GOOGLETEST})
FetchContent_MakeAvailable(googletest)
