if(NOT BELLOWS_BUILD_CLI)
  return()
endif()
foreach(library IN ITEMS kubernetes promql prometheus spdlog)
  if(NOT TARGET bellows::${library})
    return()
  endif()
endforeach()

bellows_find(civetweb civetweb 1.13 libcivetweb-dev civetweb::civetweb)
bellows_find(json nlohmann_json 3.10 nlohmann-json3-dev nlohmann_json::nlohmann_json)
bellows_find(metrics prometheus-cpp "" prometheus-cpp-dev prometheus-cpp::core)
bellows_find(log spdlog "" libspdlog-dev spdlog::spdlog)

# A part of the command, and so not installed as a library.
bellows_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(bellows_run STATIC ${sources})
target_link_libraries(bellows_run PRIVATE
  bellows::kubernetes bellows::promql bellows::prometheus bellows::spdlog absl::strings fmt::fmt
  ${civetweb} ${json} ${metrics} ${log})
bellows_set_flags(bellows_run)
