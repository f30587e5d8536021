if(NOT TARGET bellows_run OR NOT BELLOWS_INSTALL)
  return()
endif()

# One process, which starts the servers once and runs its tests side by side.
add_test(NAME Run.RealServers
         COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/main.py
                 --build ${PROJECT_BINARY_DIR} --cmake ${CMAKE_COMMAND})
set_tests_properties(Run.RealServers PROPERTIES LABELS run COST 100 TIMEOUT 900)
