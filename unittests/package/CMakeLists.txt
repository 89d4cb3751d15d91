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
  GOOGLETEST=$<$<BOOL:${GPUMOCK_GOOGLETEST_SOURCE}>:${GPUMOCK_GOOGLETEST_SOURCE}>)

foreach(suite InstalledTree InstalledConsumer CudaConsumer Archives Embedding FetchedConsumer)
  add_test(NAME Package.${suite}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/package_test.py -v ${suite})
  set_tests_properties(Package.${suite} PROPERTIES
    LABELS package TIMEOUT 1200 ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
endforeach()
# The longest starts first.
set_tests_properties(Package.FetchedConsumer PROPERTIES COST 100)
