if(NOT TARGET bellows_quality)
  return()
endif()

# What adaptive promises. It is built like the library, so that it can tell if that is optimised.
bellows_add_test(plain_loads OPTIMIZED SOURCES adaptive_test.cc LINK bellows_quality)

# The tools of bench/quality/ themselves.
bellows_add_test(quality SOURCES generator_test.cc judge_test.cc peers_test.cc LINK bellows_quality)
add_test(NAME Quality.TheResultsCommandRuns
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/results_test.sh $<TARGET_FILE:adaptive_results>)
set_tests_properties(Quality.TheResultsCommandRuns PROPERTIES LABELS quality)
