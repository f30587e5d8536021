if(NOT BELLOWS_WITH_KUBERNETES)
  return()
endif()

bellows_find(curl CURL 7.80 libcurl4-openssl-dev CURL::libcurl)
bellows_find(json nlohmann_json 3.10 nlohmann-json3-dev nlohmann_json::nlohmann_json)
bellows_find(yaml yaml-cpp 0.7 libyaml-cpp-dev yaml-cpp::yaml-cpp yaml-cpp)

bellows_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
bellows_add_library(kubernetes
  SOURCES ${sources} $<TARGET_OBJECTS:bellows_http>
  PUBLIC bellows::bellows
  PRIVATE absl::strings absl::time fmt::fmt Threads::Threads ${curl} ${json} ${yaml}
  NEEDS CURL nlohmann_json yaml-cpp)
