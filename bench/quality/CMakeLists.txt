find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

# Shared with tests/plain_loads/, and never installed.
bellows_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
add_library(bellows_quality STATIC ${sources})
target_include_directories(bellows_quality PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(bellows_quality PUBLIC bellows::sim Threads::Threads PRIVATE fmt::fmt)
bellows_set_flags(bellows_quality)

bellows_add_program(adaptive_results SOURCES main.cc LINK bellows_quality CLI11::CLI11)
target_compile_definitions(adaptive_results PRIVATE
  BELLOWS_SOURCE_DIR="${PROJECT_SOURCE_DIR}" BELLOWS_BIN_DIR="${PROJECT_BINARY_DIR}/bin")
# Parsing flags takes no time, and optimising that code takes a lot.
target_compile_options(adaptive_results PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
