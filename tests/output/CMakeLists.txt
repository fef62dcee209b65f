pendula_tests(output nlohmann_json::nlohmann_json)
