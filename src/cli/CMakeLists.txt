if(NOT BELLOWS_BUILD_CLI)
  return()
endif()

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

bellows_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
bellows_add_program(bellows_cli
  SOURCES ${sources}
  LINK bellows::sim absl::strings fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json
       Threads::Threads ZLIB::ZLIB)
set_target_properties(bellows_cli PROPERTIES OUTPUT_NAME bellows)
# CLI11 is slow to compile, so it goes beside the rest.
set_source_files_properties(main.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(TARGET bellows::kubernetes)
  target_link_libraries(bellows_cli PRIVATE bellows::kubernetes)
  target_compile_definitions(bellows_cli PRIVATE BELLOWS_WITH_KUBERNETES)
endif()

if(TARGET bellows_run)
  target_link_libraries(bellows_cli PRIVATE bellows_run)
  target_compile_definitions(bellows_cli PRIVATE BELLOWS_WITH_RUN)
endif()

if(BELLOWS_INSTALL)
  if(BUILD_SHARED_LIBS)
    file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_property(TARGET bellows_cli APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${libraries}")
  endif()
  install(TARGETS bellows_cli)
endif()
