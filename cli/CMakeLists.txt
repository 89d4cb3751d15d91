gpumock_sources(sources)
add_executable(gpumock ${sources})
add_executable(gpumock::command ALIAS gpumock)
gpumock_set_search_path(gpumock "$ORIGIN/${GPUMOCK_COMMAND_TO_FAKES}" "$ORIGIN/../lib/gpumock")
target_compile_definitions(gpumock PRIVATE GPUMOCK_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpumock PRIVATE gpumock_device_code CLI11::CLI11 nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
add_dependencies(gpumock gpumock_fakes)
# CLI11 is slow to optimise, and parses one command line.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
