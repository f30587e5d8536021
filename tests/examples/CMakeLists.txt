if(NOT TARGET job_server)
  return()
endif()

foreach(case IN ITEMS GrowsFromZeroAndReturns RunsTheJobsOfKilledWorkersAgain
                      CountsJobsThatAreCutOff LeavesNoProcessBehindWhenStopped
                      KeepsItsStateAndSetsForeignStateAside RefusesBadInputWithItsCause)
  add_test(NAME JobServer.${case}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/job_server_test.sh $<TARGET_FILE:job_server> ${case})
  set_tests_properties(JobServer.${case} PROPERTIES LABELS examples)
endforeach()

if(TARGET bellows::prometheus)
  add_test(NAME JobServer.IsScrapedByPrometheus
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/prometheus_test.sh $<TARGET_FILE:job_server>)
  set_tests_properties(JobServer.IsScrapedByPrometheus PROPERTIES LABELS prometheus)
endif()
