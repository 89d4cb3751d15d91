# What `cmake --install` copies, besides the fakes, which install themselves.
include(CMakePackageConfigHelpers)

set(data ${CMAKE_INSTALL_DATADIR}/gpumock)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/gpumock)

set(targets gpumock gpumock_control gpumock_runtime)
# For builds without CMake. It suits only the GoogleTest that it was compiled with.
if(TARGET GTest::gmock AND NOT GPUMOCK_IS_EMBEDDED)
  list(APPEND targets gpumock_gtest)
endif()
install(TARGETS ${targets})
# Builds all that is installed, and none of the tests.
add_custom_target(gpumock_product)
add_dependencies(gpumock_product ${targets})
install(DIRECTORY harness/include/ runtime/include/ TYPE INCLUDE)
install(DIRECTORY harness/gtest DESTINATION ${data}/src/harness)
install(DIRECTORY profiles suppressions DESTINATION ${data})
install(DIRECTORY python/pytest_gpumock DESTINATION ${data}/python OPTIONAL PATTERN __pycache__ EXCLUDE)
install(FILES python/pyproject.toml DESTINATION ${data}/python OPTIONAL)

set(documents ${CMAKE_INSTALL_DATAROOTDIR}/doc/gpumock)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${documents})
install(DIRECTORY docs examples DESTINATION ${documents}
  PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)

foreach(folder BINDIR LIBDIR INCLUDEDIR DATADIR)
  file(RELATIVE_PATH relative_${folder}
    ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/gpumock ${CMAKE_INSTALL_FULL_${folder}})
  file(RELATIVE_PATH pc_${folder}
    ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_${folder}})
endforeach()
get_property(built_fakes GLOBAL PROPERTY GPUMOCK_BUILT_FAKES)
get_property(runtime_definitions TARGET gpumock_runtime PROPERTY INTERFACE_COMPILE_DEFINITIONS)
# Not at the top of the build folder, where find_package would take them for a package.
set(generated ${PROJECT_BINARY_DIR}/CMakeFiles/package)
configure_file(cmake/package/gpumockConfig.cmake.in ${generated}/gpumockConfig.cmake @ONLY)
write_basic_package_version_file(${generated}/gpumockConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(DIRECTORY cmake/package/ ${generated}/ DESTINATION ${package} PATTERN *.in EXCLUDE)

configure_file(cmake/gpumock.pc.in gpumock.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/gpumock.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
