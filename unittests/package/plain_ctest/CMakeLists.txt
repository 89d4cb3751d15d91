# A project with no test framework, whose tests are programs.
cmake_minimum_required(VERSION 3.22)
project(plain_ctest C)
find_package(OpenCL REQUIRED)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=300)
add_executable(sines ../sources/sines.c)
target_link_libraries(sines PRIVATE OpenCL::OpenCL m)
configure_file(../sources/sines.cl . COPYONLY)

enable_testing()
find_package(gpumock REQUIRED)
gpumock_add_test(NAME sines COMMAND sines sines.cl)

gpumock_add_test(NAME sines.overrun COMMAND sines sines.cl overrun)
add_test(NAME unchanged COMMAND sines sines.cl)
add_test(NAME unchanged.overrun COMMAND sines sines.cl overrun)
