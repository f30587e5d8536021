if(TARGET bellows::spdlog)
  bellows_add_test(spdlog LABEL adapters SOURCES spdlog_sink_test.cc
                   LINK bellows::spdlog bellows::testing)
endif()
