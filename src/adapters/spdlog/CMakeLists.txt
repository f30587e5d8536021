if(NOT BELLOWS_WITH_SPDLOG)
  return()
endif()
if(NOT TARGET spdlog::spdlog)
  find_package(spdlog QUIET)
endif()
if(NOT TARGET spdlog::spdlog)
  message(FATAL_ERROR "bellows::spdlog needs spdlog (Debian: libspdlog-dev). "
                      "Install it, or set BELLOWS_WITH_SPDLOG=OFF.")
endif()

bellows_add_library(spdlog
  SOURCES spdlog_sink.cc
  PUBLIC bellows::bellows spdlog::spdlog
  NEEDS spdlog)
