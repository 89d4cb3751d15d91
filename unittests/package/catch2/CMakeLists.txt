# A project whose tests use Catch2, of version 2 or 3.
cmake_minimum_required(VERSION 3.22)
project(catch2 CXX)
enable_testing()
find_package(OpenCL REQUIRED)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=300)

find_package(Catch2 REQUIRED)
include(Catch)
add_executable(my_tests ../sources/catch2_tests.cpp)
target_link_libraries(my_tests PRIVATE Catch2::Catch2WithMain OpenCL::OpenCL)

find_package(gpumock REQUIRED)
gpumock_discover_catch2_tests(my_tests DEVICES 2 STRICT TEST_PREFIX contexts.)
