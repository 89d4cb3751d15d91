# Tests assert on source lines, and compile three times as fast without optimisation.
add_compile_options(-O0 -g1)

set(GPUMOCK_TEST_FOLDERS "" CACHE STRING "The folders of unittests/ to build; empty for all")
option(GPUMOCK_SHARD_TESTS "Run the unit tests shuffled in a few processes, not each in its own" OFF)

# docs/sanitizers.md says why the second is needed.
set(GPUMOCK_TSAN_OPTIONS TSAN_OPTIONS=atexit_sleep_ms=0:intercept_tls_get_addr=0)

add_library(unittest_basics INTERFACE)
target_include_directories(unittest_basics INTERFACE
  ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(unittest_basics INTERFACE gpumock::gtest gpumock_whole_opencl)

add_executable(unittests support/bug_kinds.cpp support/shell.cpp)
target_link_libraries(unittests PRIVATE unittest_basics GTest::gmock_main ${GPUMOCK_OPENCL_LOADER}
  nlohmann_json::nlohmann_json)
add_dependencies(unittests gpumock)

# Adds the current folder's support.cpp, *_test.cpp and SOURCES to the test binary. Each folder is a
# target of its own, so that unity batches never mix two folders' file-local names or vendor headers.
function(gpumock_unit_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 WITH "" "" "SOURCES;LIBRARIES")
  file(GLOB tests CONFIGURE_DEPENDS support.cpp *_test.cpp)
  add_library(${name} OBJECT ${tests} ${WITH_SOURCES})
  target_link_libraries(${name} PUBLIC unittest_basics ${WITH_LIBRARIES})
  target_link_libraries(unittests PRIVATE ${name})
endfunction()

include(support/Caches.cmake)
include(support/Locations.cmake)
include(support/Reruns.cmake)

# Adds a folder if the target that it tests was built.
function(add_test_folder folder subject)
  if(TARGET ${subject} AND (NOT GPUMOCK_TEST_FOLDERS OR folder IN_LIST GPUMOCK_TEST_FOLDERS))
    add_subdirectory(${folder})
  endif()
endfunction()

add_test_folder(core gpumock_core)
add_test_folder(ordering gpumock_core)
add_test_folder(cases gpumock)
add_test_folder(harness gpumock_gtest)
add_test_folder(cli gpumock)
add_test_folder(clients mock_opencl)
add_test_folder(mock_opencl/bindings mock_opencl)
add_test_folder(mock_opencl/compiler mock_opencl)
add_test_folder(mock_opencl/conformance mock_opencl)
add_test_folder(mock_opencl/extensions mock_opencl)
add_test_folder(mock_opencl/findings mock_opencl)
add_test_folder(engine mock_opencl)
add_test_folder(device_code/cuda mock_cuda)
add_test_folder(mock_cuda/conformance mock_cuda)
add_test_folder(mock_cuda/findings mock_cuda)
add_test_folder(mock_cuda/ptx mock_cuda)
add_test_folder(mock_cuda/runtime mock_cudart)
add_test_folder(mock_cuda/cublas mock_cublas)
add_test_folder(mock_cuda/nvml mock_nvml)
add_test_folder(mock_cuda/clients mock_cuda)
add_test_folder(mock_level_zero mock_level_zero)
add_test_folder(mock_hip mock_hip)
add_test_folder(device_code/spirv gpumock_engine)
add_test_folder(runtime gpumock_runtime)
add_test_folder(sycl mock_level_zero)
add_test_folder(layer mock_opencl)
add_test_folder(input gpumock)
add_test_folder(process gpumock)
add_test_folder(fuzz mock_opencl)
add_test_folder(sanitizers gpumock)
add_test_folder(python gpumock)
add_test_folder(package gpumock)
add_test_folder(docs gpumock)

include(support/Shards.cmake)
if(GPUMOCK_SANITIZE)
  include(support/Instrumented.cmake)
elseif(GPUMOCK_SHARD_TESTS)
  gpumock_add_shards(Shuffled.Shard "*")
else()
  include(GoogleTest)
  gtest_discover_tests(unittests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 120)
endif()
