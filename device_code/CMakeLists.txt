gpumock_sources(sources)
add_library(gpumock_device_code STATIC ${sources})
set_target_properties(gpumock_device_code PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(gpumock_device_code PRIVATE ${GPUMOCK_SPIRV_INCLUDE_DIR})
target_link_libraries(gpumock_device_code PUBLIC gpumock_core)
