include(${PROJECT_SOURCE_DIR}/cmake/Spirv.cmake)
gpumock_unit_tests(spirv_tests LIBRARIES gpumock_engine)
gpumock_spirv(spirv_tests READER_KERNELS_SPIRV kernels.cl)
