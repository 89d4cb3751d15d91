add_subdirectory(programs)
add_subdirectory(profile_programs)
gpumock_unit_tests(cli_tests LIBRARIES nlohmann_json::nlohmann_json)
add_dependencies(unittests scenario pipeline plugin_host plugin)
