# The report's style and script are compiled in.
file(READ page/report.css report_style)
file(READ page/report.js report_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/report.css page/report.js)
configure_file(page/assets.cc.in page_assets.cc @ONLY)

bellows_sources(sources ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/engine)
bellows_add_library(sim
  SOURCES ${sources} ${CMAKE_CURRENT_BINARY_DIR}/page_assets.cc
  PUBLIC bellows::bellows
  PRIVATE absl::strings absl::time fmt::fmt Threads::Threads
  NEEDS absl fmt Threads)
