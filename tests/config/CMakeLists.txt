bellows_add_test(config LINK bellows::testing)

if(TARGET engine_pools)
  add_test(NAME Example.engine_pools
           COMMAND engine_pools ${PROJECT_SOURCE_DIR}/examples/engine_pools.conf)
  set_tests_properties(Example.engine_pools PROPERTIES LABELS examples PASS_REGULAR_EXPRESSION
    "11:0[0-9] analytics: grow .*21:57 finance: grow 1 -> 10: window nights opens in 3min")
endif()
