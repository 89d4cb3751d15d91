gpumock_unit_tests(engine_tests SOURCES direct_launch.cpp random_kernel.cpp
  LIBRARIES gpumock_core gpumock_opencl_compiler)

include(${PROJECT_SOURCE_DIR}/cmake/Spirv.cmake)
gpumock_spirv(engine_tests ENGINE_LIBRARY_SPIRV kernels/library.cl -gline-tables-only -gdwarf-4)
gpumock_spirv(engine_tests ENGINE_USER_SPIRV kernels/user.cl)

find_library(GPUMOCK_ZE_LOADER ze_loader)
if(TARGET mock_level_zero AND GPUMOCK_ZE_LOADER)
  target_link_libraries(engine_tests PUBLIC gpumock_level_zero_headers ${GPUMOCK_ZE_LOADER})
else()
  message(STATUS "No fake Level Zero or no libze_loader: leaving out the engine's tests on it")
  set_source_files_properties(level_zero_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()

add_executable(engine_client client.c)
set_target_properties(engine_client PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(engine_client PRIVATE gpumock_whole_opencl ${GPUMOCK_OPENCL_LOADER})
add_dependencies(engine_tests engine_client)
target_compile_definitions(engine_tests PRIVATE ENGINE_CLIENT="$<TARGET_FILE:engine_client>"
  ENGINE_LIBRARY_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/kernels/library.cl")
