file(GLOB control_sources CONFIGURE_DEPENDS control/*.cpp)
add_library(gpumock_control SHARED ${control_sources})
add_library(gpumock::control ALIAS gpumock_control)
set_target_properties(gpumock_control PROPERTIES
  OUTPUT_NAME gpumock CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(gpumock_control PUBLIC include)
target_compile_definitions(gpumock_control PRIVATE GPUMOCK_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpumock_control PRIVATE gpumock_core ${CMAKE_DL_LIBS})
add_dependencies(gpumock_control gpumock_fakes)

# It reaches core only through control.h, so a test binary depends on no C++ ABI of gpumock's.
file(GLOB gtest_sources CONFIGURE_DEPENDS gtest/*.cpp)
add_library(gpumock_gtest STATIC ${gtest_sources})
add_library(gpumock::gtest ALIAS gpumock_gtest)
target_compile_features(gpumock_gtest PUBLIC cxx_std_20)
target_include_directories(gpumock_gtest PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(gpumock_gtest PUBLIC gpumock_control GTest::gmock PRIVATE ${CMAKE_DL_LIBS})
target_link_options(gpumock_gtest INTERFACE LINKER:--undefined=gpumock_gtest_select_drivers)
