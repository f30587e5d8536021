if(NOT BELLOWS_WITH_PROMETHEUS)
  return()
endif()
if(NOT TARGET prometheus-cpp::core)
  find_package(prometheus-cpp QUIET)
endif()
if(NOT TARGET prometheus-cpp::core)
  message(FATAL_ERROR "bellows::prometheus needs prometheus-cpp (Debian: prometheus-cpp-dev, "
                      "libcivetweb-dev, zlib1g-dev and libcurl4-openssl-dev). "
                      "Install it, or set BELLOWS_WITH_PROMETHEUS=OFF.")
endif()

bellows_add_library(prometheus
  SOURCES prometheus_sink.cc
  PUBLIC bellows::bellows prometheus-cpp::core
  NEEDS prometheus-cpp)
