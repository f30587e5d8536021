if(NOT BELLOWS_WITH_TESTING)
  return()
endif()
if(NOT TARGET GTest::gmock)
  find_package(GTest REQUIRED)
endif()

bellows_sources(sources .)
bellows_add_library(testing
  SOURCES ${sources}
  PUBLIC bellows::bellows bellows::sim GTest::gmock
  PRIVATE fmt::fmt
  NEEDS GTest)
