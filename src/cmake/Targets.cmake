# How the project's own targets are declared. Every flag here is private to them.

function(bellows_set_flags target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    # A fused multiply-add would change answers that must match other systems to the last bit.
    target_compile_options(${target} PRIVATE -ffp-contract=off)
    if(PROJECT_IS_TOP_LEVEL)
      target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Wshadow)
    endif()
  endif()
endfunction()

# The .cc files in the given folders and below them.
function(bellows_sources result)
  list(TRANSFORM ARGN APPEND /*.cc OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# bellows_add_library(<name> SOURCES ... [PUBLIC ...] [PRIVATE ...] [NEEDS ...])
# Declares bellows::<name>, which is also a component of the installed package. NEEDS names the
# packages that find_package(bellows) must find for it.
function(bellows_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE;NEEDS")
  set(target bellows_${name})
  if(name STREQUAL "bellows")
    set(target bellows)
  endif()
  add_library(${target} ${arg_SOURCES})
  add_library(bellows::${name} ALIAS ${target})
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name}
    POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION}
    # The promise covers source, not ABI.
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    BELLOWS_NEEDS "${arg_NEEDS}")
  # So that shared libraries find one another wherever the installation is moved.
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN")
  bellows_set_flags(${target})
  # For a preset that optimises the libraries alone, where the tests spend their time.
  target_compile_options(${target} PRIVATE ${BELLOWS_LIBRARY_OPTIONS})
  # A host builds only the libraries that it links.
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT BELLOWS_INSTALL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  set_property(GLOBAL APPEND PROPERTY BELLOWS_LIBRARIES ${target})
endfunction()

# bellows_add_program(<name> SOURCES ... LINK ...)
function(bellows_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LINK})
  bellows_set_flags(${name})
endfunction()
