add_subdirectory(compiler)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(mock_opencl SHARED ${sources})
gpumock_place_with_fakes(mock_opencl)
set_target_properties(mock_opencl PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(mock_opencl PRIVATE gpumock_core gpumock_opencl_compiler gpumock_whole_opencl)
target_precompile_headers(mock_opencl PRIVATE entry_points.hpp submission.hpp)

file(GENERATE OUTPUT ${GPUMOCK_FAKES_DIR}/vendors/gpumock.icd CONTENT "$<TARGET_FILE:mock_opencl>\n")
