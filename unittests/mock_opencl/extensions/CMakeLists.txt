include(${PROJECT_SOURCE_DIR}/cmake/Spirv.cmake)
gpumock_unit_tests(opencl_extensions_tests)
if(NOT TARGET opencl_conformance_tests)
  target_sources(opencl_extensions_tests PRIVATE ../conformance/support.cpp)
endif()
gpumock_spirv(opencl_extensions_tests IL_KERNELS_SPIRV il_kernels.cl)
gpumock_spirv(opencl_extensions_tests IL_CALLER_SPIRV il_caller.cl)
gpumock_spirv(opencl_extensions_tests IL_SYCL_SPIRV il_sycl.cl)

add_test(NAME OnFake.CommandBufferRevision090 COMMAND unittests --gtest_filter=ClCommandBuffer*)
set_tests_properties(OnFake.CommandBufferRevision090 PROPERTIES TIMEOUT 120
  ENVIRONMENT GPUMOCK_PROFILE=opencl-command-buffer-0.9.0 FAIL_REGULAR_EXPRESSION "Running 0 tests")
