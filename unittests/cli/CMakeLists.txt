add_subdirectory(programs)
gpumock_unit_tests(cli_tests LIBRARIES nlohmann_json::nlohmann_json)
add_dependencies(unittests scenario plugin_host plugin)
