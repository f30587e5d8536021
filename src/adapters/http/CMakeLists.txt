if(NOT BELLOWS_WITH_KUBERNETES AND NOT BELLOWS_WITH_PROMQL)
  return()
endif()

bellows_find(curl CURL 7.80 libcurl4-openssl-dev CURL::libcurl)
bellows_find(json nlohmann_json 3.10 nlohmann-json3-dev nlohmann_json::nlohmann_json)

# No library of its own: each adapter that speaks HTTP holds these objects, and links alone.
bellows_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(bellows_http OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(bellows_http PRIVATE
  bellows::core absl::statusor absl::strings fmt::fmt ${curl} ${json})
set_target_properties(bellows_http PROPERTIES POSITION_INDEPENDENT_CODE ON)
bellows_set_flags(bellows_http)
