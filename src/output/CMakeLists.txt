pendula_module(output USES store PRIVATE nlohmann_json::nlohmann_json)
