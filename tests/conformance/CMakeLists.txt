bellows_add_test(conformance LINK nlohmann_json::nlohmann_json)
