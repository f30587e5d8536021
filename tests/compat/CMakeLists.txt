# What docs/compatibility.md promises. The files of this folder are only ever added to.

if(TARGET bellows_cli)
  set(hpa $<IF:$<TARGET_EXISTS:bellows_kubernetes>,with-hpa,without-hpa>)
  add_test(NAME CompatCommand.TakesEveryFlagAndHasNoOther
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/command_test.sh $<TARGET_FILE:bellows_cli> ${hpa})
  set_tests_properties(CompatCommand.TakesEveryFlagAndHasNoOther PROPERTIES LABELS compat)
endif()

if(NOT TARGET bellows::testing)
  return()
endif()
bellows_add_test(compat LINK bellows::testing bellows::sim absl::strings)
foreach(adapter IN ITEMS spdlog prometheus kubernetes)
  if(TARGET bellows::${adapter})
    string(TOUPPER ${adapter} name)
    target_link_libraries(compat_test PRIVATE bellows::${adapter})
    target_compile_definitions(compat_test PRIVATE BELLOWS_WITH_${name})
  endif()
endforeach()
if(TARGET bellows::promql)
  target_link_libraries(compat_test PRIVATE bellows::promql)
  target_compile_definitions(compat_test PRIVATE BELLOWS_WITH_PROMQL)
endif()
