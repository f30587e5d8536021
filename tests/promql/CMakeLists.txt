if(NOT TARGET bellows::promql)
  return()
endif()

bellows_add_test(promql LABEL adapters SOURCES query_text_test.cc reader_test.cc
                 LINK bellows::promql absl::strings)

# One process, which starts one server for all of its tests.
bellows_add_program(promql_live_test SOURCES live_test.cc
                    LINK bellows::promql fmt::fmt GTest::gmock_main)
target_include_directories(promql_live_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(promql_live_test PRIVATE -O0)
add_test(NAME Promql.RealServer COMMAND promql_live_test)
set_tests_properties(Promql.RealServer PROPERTIES LABELS prometheus)
