bellows_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
bellows_add_library(sim
  SOURCES ${sources}
  PUBLIC bellows::bellows
  PRIVATE absl::strings absl::time fmt::fmt Threads::Threads
  NEEDS absl fmt Threads)
