if(NOT TARGET bellows::kubernetes)
  return()
endif()

# Manifests, options and replies from a stub: these need no server.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
bellows_add_test(kubernetes_offline LABEL adapters SOURCES ${sources} LINK bellows::kubernetes)

# A program of its own, because it stands in for some of libcurl's functions.
find_package(CURL REQUIRED)
bellows_sources(sources ${CMAKE_CURRENT_SOURCE_DIR}/hazards)
bellows_add_test(kubernetes_hazards LABEL hazards SOURCES ${sources}
                 LINK bellows::kubernetes CURL::libcurl ${CMAKE_DL_LIBS})

# One process, which starts one server for all of its tests and stops it.
bellows_sources(sources ${CMAKE_CURRENT_SOURCE_DIR}/live)
bellows_add_program(kubernetes_test SOURCES ${sources}
  LINK bellows::kubernetes absl::strings absl::time fmt::fmt nlohmann_json::nlohmann_json GTest::gmock_main)
target_include_directories(kubernetes_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(kubernetes_test PRIVATE -O0)
target_compile_definitions(kubernetes_test PRIVATE BELLOWS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_test(NAME Kubernetes.RealServer COMMAND kubernetes_test)
set_tests_properties(Kubernetes.RealServer PROPERTIES LABELS "kubernetes;hazards" TIMEOUT 900)
