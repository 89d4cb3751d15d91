# Users' programs, built with sanitizers, on fakes that are not. The tests compile them.
gpumock_unit_tests(sanitizer_tests)

# Defines NAME as the compiler's arguments for that client, or as "" if TARGET was left out.
function(define_client_arguments name target)
  if(TARGET ${target})
    list(JOIN ARGN "' '" arguments)
    set(arguments "'${arguments}'")
  endif()
  target_compile_definitions(sanitizer_tests PRIVATE SANITIZED_${name}="${arguments}")
endfunction()

find_library(GPUMOCK_ZE_LOADER ze_loader)
set(opencl -I${GPUMOCK_OPENCL_INCLUDE_DIR} ${GPUMOCK_OPENCL_LOADER})
set(fakes -L${GPUMOCK_FAKES_DIR} -Wl,-rpath-link,${GPUMOCK_FAKES_DIR})
define_client_arguments(OPENCL mock_opencl ${opencl})
define_client_arguments(LEVEL_ZERO mock_level_zero
  -I${GPUMOCK_LEVEL_ZERO_INCLUDE_DIR} ${GPUMOCK_ZE_LOADER})
define_client_arguments(CUDA mock_cuda -I${GPUMOCK_CUDA_INCLUDE_DIR} ${fakes} -lcuda)
define_client_arguments(CUDART mock_cudart -I${GPUMOCK_CUDA_INCLUDE_DIR} ${fakes} -lcudart)
define_client_arguments(HIP mock_hip
  -D__HIP_PLATFORM_AMD__ -I${GPUMOCK_HIP_INCLUDE_DIR} ${fakes} -lamdhip64)
define_client_arguments(HARNESS gpumock_gtest ${opencl} -I${PROJECT_SOURCE_DIR}/harness/include
  -Wl,--undefined=gpumock_gtest_select_drivers $<TARGET_FILE:gpumock_gtest>
  $<TARGET_LINKER_FILE:gpumock_control> -Wl,-rpath,$<TARGET_FILE_DIR:gpumock_control>
  $<TARGET_FILE:GTest::gmock_main> $<TARGET_FILE:GTest::gmock> $<TARGET_FILE:GTest::gtest>)
