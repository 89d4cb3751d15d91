# Other projects, built outside the tree from the installed package and from a git repository.
# They would need the flags of a sanitized build too.
if(GPUMOCK_SANITIZE OR NOT GPUMOCK_INSTALL OR NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
find_package(Python3 COMPONENTS Interpreter QUIET)
if(NOT Python3_FOUND)
  message(STATUS "No Python: leaving out the tests of the package")
  return()
endif()
find_path(GPUMOCK_GOOGLETEST_SOURCE googlemock/CMakeLists.txt PATHS /usr/src/googletest NO_DEFAULT_PATH)
find_package(Catch2 QUIET)
find_program(GPUMOCK_SPIRV_COMPILER clang-${GPUMOCK_LLVM_MAJOR})
set(GPUMOCK_WHEEL_PYTHON "" CACHE FILEPATH "A Python with the tools that build the wheel, for its test")
set(GPUMOCK_WHEEL_CLIENTS "" CACHE PATH "Wheels of pytest, PyOpenCL and cuda-bindings, for that test")

set(environment
  BUILD=${PROJECT_BINARY_DIR}
  CMAKE=${CMAKE_COMMAND}
  CC=${CMAKE_C_COMPILER}
  CXX=${CMAKE_CXX_COMPILER}
  CMAKE_GENERATOR=${CMAKE_GENERATOR}
  LIBDIR=${CMAKE_INSTALL_LIBDIR}
  KHRONOS_LOADER=${GPUMOCK_KHRONOS_LOADER_DIR}
  POCL=$<$<BOOL:${GPUMOCK_POCL}>:${GPUMOCK_POCL}>
  NVCC=$<$<BOOL:${GPUMOCK_NVCC}>:${GPUMOCK_NVCC}>
  CUDA_HEADERS=${GPUMOCK_CUDA_INCLUDE_DIR}
  CATCH2=$<$<BOOL:${Catch2_FOUND}>:${Catch2_DIR}>
  SPIRV_COMPILER=$<$<BOOL:${GPUMOCK_SPIRV_COMPILER}>:${GPUMOCK_SPIRV_COMPILER}>
  SPIRV_TRANSLATOR=${GPUMOCK_SPIRV_TRANSLATOR}
  LLVM_LIBRARY=${GPUMOCK_LLVM_LIBRARY}
  WHEEL_PYTHON=${GPUMOCK_WHEEL_PYTHON}
  WHEEL_CLIENTS=${GPUMOCK_WHEEL_CLIENTS}
  GOOGLETEST=$<$<BOOL:${GPUMOCK_GOOGLETEST_SOURCE}>:${GPUMOCK_GOOGLETEST_SOURCE}>)

foreach(suite InstalledTree InstalledConsumer CudaConsumer Archives Wheel Embedding Presets
    FetchedConsumer FetchedCudaConsumer)
  add_test(NAME Package.${suite}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/package_test.py -v ${suite})
  set_tests_properties(Package.${suite} PROPERTIES
    LABELS package TIMEOUT 1200 ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
endforeach()
# The longest starts first.
set_tests_properties(Package.FetchedConsumer PROPERTIES COST 100)
# A second build of gpumock takes too long for every run.
set_property(TEST Package.FetchedCudaConsumer APPEND PROPERTY LABELS clients)
