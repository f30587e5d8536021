# The report's style and script are compiled in.
file(READ report/report.css report_style)
file(READ report/report.js report_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/report.css report/report.js)
configure_file(report/assets.cc.in page_assets.cc @ONLY)

bellows_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
bellows_add_library(sim
  SOURCES ${sources} ${CMAKE_CURRENT_BINARY_DIR}/page_assets.cc
  PUBLIC bellows::bellows
  PRIVATE absl::strings absl::time fmt::fmt Threads::Threads
  NEEDS absl fmt Threads)
