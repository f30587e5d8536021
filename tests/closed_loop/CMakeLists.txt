set_source_files_properties(../support/heap.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
bellows_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
bellows_add_test(closed_loop SOURCES ${sources} ../support/heap.cc LINK bellows::testing)
