# Each <name>_fuzzer.cc is a libFuzzer target under the fuzz preset. In every other build it is an
# ordinary test, which replays the inputs kept in corpus/<name>/.

file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cc)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM target)
  string(REGEX REPLACE "_fuzzer$" "" name ${target})
  if(name MATCHES "^hpa" AND NOT TARGET bellows::kubernetes)
    continue()
  endif()
  if(name MATCHES "^promql" AND NOT TARGET bellows::promql)
    continue()
  endif()
  bellows_add_program(${target} SOURCES ${source} LINK bellows::bellows
    $<TARGET_NAME_IF_EXISTS:bellows::sim> $<TARGET_NAME_IF_EXISTS:bellows::kubernetes>
    $<TARGET_NAME_IF_EXISTS:bellows::promql>)
  if(BELLOWS_BUILD_FUZZERS)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers ${target})
  else()
    target_link_libraries(${target} PRIVATE replay_main)
    target_compile_options(${target} PRIVATE -O0)
    add_test(NAME FuzzCorpus.${name} COMMAND ${target} ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
    set_tests_properties(FuzzCorpus.${name} PROPERTIES LABELS fuzz)
  endif()
endforeach()

add_library(replay_main OBJECT EXCLUDE_FROM_ALL replay_main.cc)
target_link_libraries(replay_main PRIVATE bellows::core)
bellows_set_flags(replay_main)
