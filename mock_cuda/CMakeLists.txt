add_subdirectory(images)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(mock_cuda SHARED ${sources})
add_library(gpumock::cuda ALIAS mock_cuda)
gpumock_place_with_fakes(mock_cuda)
set_target_properties(mock_cuda PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_compile_definitions(mock_cuda PRIVATE CUDA_ENABLE_DEPRECATED)
target_link_libraries(mock_cuda PUBLIC gpumock_cuda_headers PRIVATE gpumock_core gpumock_cuda_images)
target_precompile_headers(mock_cuda PRIVATE entry_points.hpp stream.hpp)
add_dependencies(gpumock_fakes mock_cuda)
# Nothing in it is hot, and it holds hundreds of instantiations.
set_source_files_properties(exports.cpp PROPERTIES COMPILE_OPTIONS "-O1;-g1" SKIP_PRECOMPILE_HEADERS ON)

add_subdirectory(runtime)
