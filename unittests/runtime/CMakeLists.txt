include(${PROJECT_SOURCE_DIR}/cmake/HipCodeObject.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/Spirv.cmake)

gpumock_unit_tests(runtime_tests SOURCES natives.cpp LIBRARIES gpumock::runtime)
# The runtime's own tables are compared with the vendors' headers.
target_include_directories(runtime_tests PRIVATE ${PROJECT_SOURCE_DIR}/runtime/src)

if(TARGET gpumock_cuda_headers)
  target_link_libraries(runtime_tests PRIVATE gpumock_cuda_headers)
  target_compile_definitions(runtime_tests PRIVATE RUNTIME_TESTS_CUDA)
endif()
find_path(GPUMOCK_RT_HIP_INCLUDE_DIR hip/hip_runtime_api.h)
if(GPUMOCK_RT_HIP_INCLUDE_DIR)
  target_include_directories(runtime_tests SYSTEM PRIVATE ${GPUMOCK_RT_HIP_INCLUDE_DIR})
  target_compile_definitions(runtime_tests PRIVATE RUNTIME_TESTS_HIP __HIP_DISABLE_CPP_FUNCTIONS__)
endif()

set(kernels ${CMAKE_CURRENT_SOURCE_DIR}/kernels)
gpumock_spirv(runtime_tests RUNTIME_TESTS_SPIRV ${kernels}/kernels.cl)
gpumock_hip_code_object(runtime_tests RUNTIME_TESTS_HIP_CODE ${kernels}/kernels.hip)
set(cubin "")
if(GPUMOCK_NVCC)
  set(cubin ${CMAKE_CURRENT_BINARY_DIR}/kernels.cubin)
  add_custom_command(OUTPUT ${cubin}
    COMMAND ${GPUMOCK_NVCC} -cubin -arch=sm_90 ${kernels}/kernels.ptx -o ${cubin}
    DEPENDS ${kernels}/kernels.ptx VERBATIM)
  target_sources(runtime_tests PRIVATE ${cubin})
endif()
target_compile_definitions(runtime_tests PRIVATE
  RUNTIME_TESTS_KERNELS="${kernels}" RUNTIME_TESTS_CUBIN="${cubin}")

add_library(runtime_tests_in_c OBJECT raw_argument_from_c.c)
target_link_libraries(runtime_tests_in_c PRIVATE gpumock::runtime)
target_link_libraries(unittests PRIVATE runtime_tests_in_c)

# Links the runtime and nothing else, to show what happens without a driver, and at exit.
add_executable(runtime_client client.cpp)
target_link_libraries(runtime_client PRIVATE gpumock::runtime ${CMAKE_DL_LIBS})
add_dependencies(unittests runtime_client)
target_compile_definitions(runtime_tests PRIVATE GPUMOCK_RUNTIME_CLIENT="$<TARGET_FILE:runtime_client>")

# The suite again, on other machines. By default it runs under the lazy schedule, with one device.
function(rerun_runtime_suite name filter)
  add_test(NAME RuntimeSuite.${name} COMMAND unittests --gtest_filter=${filter})
  set_tests_properties(RuntimeSuite.${name} PROPERTIES
    ENVIRONMENT "${ARGN}" FAIL_REGULAR_EXPRESSION "Running 0 tests" TIMEOUT 300)
endfunction()

rerun_runtime_suite(Eager Runtime* GPUMOCK_SCHEDULE=eager)
# Only HIP makes other calls for a second device, so only its sweeps run again.
rerun_runtime_suite(TwoDevices
  Runtime*-RuntimeSweep*/opencl:RuntimeSweep*/level_zero:RuntimeSweep*/cuda GPUMOCK_DEVICES=2)
rerun_runtime_suite(RandomWithReusedHandles Runtime*-RuntimeSweep*
  GPUMOCK_SCHEDULE=random GPUMOCK_SEED=1 GPUMOCK_HANDLES=reuse GPUMOCK_DEVICES=2)
rerun_runtime_suite(OldestCommandBuffers Runtime*Graph*/opencl:RuntimeNativeCommand*/opencl
  GPUMOCK_PROFILE=opencl-command-buffer-0.9.0)

if(TARGET mock_level_zero)
  # With two drivers the loader wraps handles, and hides the failure of one driver's discovery.
  set(level_zero Runtime*/level_zero:RuntimeLevelZero*)
  set(two_drivers ZE_ENABLE_ALT_DRIVERS=libmock_level_zero.so,libmock_level_zero.so)
  # Loader 1.8 then does not survive calls from static destructors.
  rerun_runtime_suite(TwoLevelZeroDrivers ${level_zero}-RuntimeSweep*:*StaticDestructors* ${two_drivers})
  # Only a newer loader has the *Ext graph functions.
  if(EXISTS "${GPUMOCK_NEW_ZE_LOADER_DIR}/libze_loader.so.1")
    set(new_loader LD_LIBRARY_PATH=${GPUMOCK_NEW_ZE_LOADER_DIR})
    rerun_runtime_suite(NewLevelZeroLoader ${level_zero} ${new_loader}
      ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1)
    rerun_runtime_suite(NewLevelZeroLoaderTwoDrivers ${level_zero}-RuntimeSweep*
      ${new_loader} ${two_drivers})
  else()
    message(STATUS "No GPUMOCK_NEW_ZE_LOADER_DIR: the runtime's *Ext graph calls go untested")
  endif()
endif()
