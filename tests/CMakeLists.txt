find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(absl REQUIRED)
find_package(fmt REQUIRED)
include(GoogleTest)

add_custom_target(threads_tests)
add_custom_target(fuzzers)

# bellows_add_test(<name> [LABEL <label>] [OPTIMIZED] [SOURCES ...] [LINK ...])
# Builds <name>_test, by default from the .cc files in and below the current folder.
function(bellows_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "OPTIMIZED" "LABEL" "SOURCES;LINK")
  if(NOT arg_SOURCES)
    bellows_sources(arg_SOURCES ${CMAKE_CURRENT_SOURCE_DIR})
  endif()
  if(NOT arg_LABEL)
    set(arg_LABEL ${name})
  endif()
  bellows_add_program(${name}_test SOURCES ${arg_SOURCES}
                      LINK bellows::bellows fmt::fmt GTest::gmock_main ${arg_LINK})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name}_test PRIVATE
    BELLOWS_SOURCE_DIR="${PROJECT_SOURCE_DIR}" BELLOWS_BIN_DIR="${PROJECT_BINARY_DIR}/bin")
  # Optimising a test takes far longer than running it.
  if(NOT arg_OPTIMIZED)
    target_compile_options(${name}_test PRIVATE -O0)
  endif()
  # The fixed seed makes property tests repeatable.
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES LABELS ${arg_LABEL} ENVIRONMENT RC_PARAMS=seed=1)
  if(arg_LABEL STREQUAL "threads")
    add_dependencies(threads_tests ${name}_test)
  endif()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
