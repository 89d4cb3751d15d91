# A project that uses the installed package.
cmake_minimum_required(VERSION 3.22)
project(installed C CXX)
enable_testing()
find_package(GTest REQUIRED)
find_package(OpenCL REQUIRED)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=300)
set(CMAKE_CXX_STANDARD 17)

add_executable(my_tests ../sources/my_tests.cpp)
target_link_libraries(my_tests PRIVATE GTest::gtest_main OpenCL::OpenCL)

find_package(gpumock REQUIRED)
target_link_libraries(my_tests PRIVATE gpumock::gtest)
gpumock_discover_tests(my_tests)

gpumock_discover_tests(my_tests TEST_SUFFIX .random SCHEDULE random SEED 7 PROPERTIES LABELS random)

add_executable(my_program ../sources/my_program.c)
target_link_libraries(my_program PRIVATE OpenCL::OpenCL)

gpumock_add_test(NAME smoke COMMAND my_program)
gpumock_add_test(NAME two_gpus COMMAND my_program --input "my data"
  PROFILE intel-gpu DEVICES 2 SUPPRESS known.supp STRICT
  PROPERTIES TIMEOUT 60)
gpumock_add_test(NAME no_context COMMAND my_program leak
  OPTIONS --fail clCreateContextFromType NEEDS_FAKE)

gpumock_add_test(NAME odd_arguments COMMAND my_program "" "a;b" -- "$HOME ]]")
gpumock_add_test(NAME script COMMAND sh -c [["$0"]] $<TARGET_FILE:my_program>)
gpumock_add_test(NAME leak COMMAND my_program leak)
gpumock_add_test(NAME known_leak COMMAND my_program leak SUPPRESS known.supp)
gpumock_add_test(NAME warning COMMAND my_program bad-call)
gpumock_add_test(NAME strict_warning COMMAND my_program bad-call STRICT)
gpumock_add_test(NAME shipped_files COMMAND my_program
  PROFILE ${GPUMOCK_DATA_DIR}/profiles/intel-gpu.json SUPPRESS ${GPUMOCK_DATA_DIR}/suppressions/dpcpp.supp)

add_executable(runtime_user ../sources/runtime_user.cpp)
target_link_libraries(runtime_user PRIVATE gpumock::runtime OpenCL::OpenCL)
gpumock_add_test(NAME runtime COMMAND runtime_user)
