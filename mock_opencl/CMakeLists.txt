add_subdirectory(compiler)

file(GLOB sources CONFIGURE_DEPENDS *.cpp abi/*.cpp api/*.cpp objects/*.cpp)
gpumock_add_fake(fake mock_opencl EXPORTS clGetExtensionFunctionAddress SOURCES ${sources})
target_link_libraries(${fake} PRIVATE gpumock_device_code gpumock_opencl_compiler gpumock_whole_opencl)
target_precompile_headers(${fake} PRIVATE abi/entry_points.hpp)

file(GENERATE OUTPUT ${GPUMOCK_FAKES_DIR}/vendors/gpumock.icd CONTENT "$<TARGET_FILE:${fake}>\n")
