bellows_add_test(dataflow SOURCES scaler_test.cc ../support/heap.cc)

if(TARGET stream_job)
  add_test(NAME Example.stream_job COMMAND stream_job)
  set_tests_properties(Example.stream_job PROPERTIES LABELS examples)
endif()
