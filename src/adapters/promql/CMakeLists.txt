if(NOT BELLOWS_WITH_PROMQL)
  return()
endif()

bellows_find(curl CURL 7.80 libcurl4-openssl-dev CURL::libcurl)
bellows_find(json nlohmann_json 3.10 nlohmann-json3-dev nlohmann_json::nlohmann_json)

bellows_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
bellows_add_library(promql
  SOURCES ${sources} $<TARGET_OBJECTS:bellows_http>
  PUBLIC bellows::bellows
  PRIVATE absl::strings fmt::fmt Threads::Threads ${curl} ${json}
  NEEDS CURL nlohmann_json)
