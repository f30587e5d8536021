# The parts of `bellows run` that need no server. tests/run/ has the whole.
if(TARGET bellows_run)
  bellows_add_test(run_parts LABEL cli LINK bellows_run nlohmann_json::nlohmann_json)
endif()
