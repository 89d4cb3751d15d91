gpumock_sources(sources)
add_executable(gpumock ${sources})
target_compile_definitions(gpumock PRIVATE GPUMOCK_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpumock PRIVATE gpumock_core CLI11::CLI11)
add_dependencies(gpumock gpumock_fakes)
# CLI11 is slow to optimise, and parses one command line.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
