if(NOT BELLOWS_WITH_KUBERNETES)
  return()
endif()

# Finds `package` unless one of the given targets exists, and sets `result` to the one that does.
function(bellows_kubernetes_needs result package version debian_package)
  foreach(attempt IN ITEMS declared found)
    foreach(target IN LISTS ARGN)
      if(TARGET ${target})
        set(${result} ${target} PARENT_SCOPE)
        return()
      endif()
    endforeach()
    if(attempt STREQUAL "declared")
      find_package(${package} ${version} QUIET)
    endif()
  endforeach()
  message(FATAL_ERROR "bellows::kubernetes needs ${package} ${version} or later, which was not "
                      "found. Install it (Debian: ${debian_package}), or configure with "
                      "-DBELLOWS_WITH_KUBERNETES=OFF.")
endfunction()

bellows_kubernetes_needs(curl CURL 7.80 libcurl4-openssl-dev CURL::libcurl)
bellows_kubernetes_needs(json nlohmann_json 3.10 nlohmann-json3-dev nlohmann_json::nlohmann_json)
bellows_kubernetes_needs(yaml yaml-cpp 0.7 libyaml-cpp-dev yaml-cpp::yaml-cpp yaml-cpp)

bellows_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
bellows_add_library(kubernetes
  SOURCES ${sources}
  PUBLIC bellows::bellows
  PRIVATE absl::strings absl::time fmt::fmt Threads::Threads ${curl} ${json} ${yaml}
  NEEDS CURL nlohmann_json yaml-cpp)
