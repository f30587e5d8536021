add_library(bellows_core INTERFACE)
add_library(bellows::core ALIAS bellows_core)
set_target_properties(bellows_core PROPERTIES EXPORT_NAME core BELLOWS_NEEDS "")
target_compile_features(bellows_core INTERFACE cxx_std_20)
target_include_directories(bellows_core INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# A host that builds these itself has already declared their targets.
if(NOT TARGET absl::statusor)
  find_package(absl REQUIRED)
endif()
if(NOT TARGET fmt::fmt)
  find_package(fmt REQUIRED)
endif()
find_package(Threads REQUIRED)
# On Linux, the C library has it.
find_package(Iconv REQUIRED)

bellows_sources(sources base strategy dataflow control config fleet journal/format
                journal/writing)
bellows_add_library(bellows
  SOURCES ${sources}
  PUBLIC bellows::core absl::status absl::statusor
  PRIVATE absl::int128 absl::strings absl::time fmt::fmt Iconv::Iconv Threads::Threads
  NEEDS absl fmt Iconv Threads)
# Without these, adaptive's loops over its settings stay scalar. They change no result.
target_compile_options(bellows PRIVATE
  "$<$<CXX_COMPILER_ID:GNU,Clang>:-fno-trapping-math;-fno-math-errno>")

foreach(folder sim testing adapters/spdlog adapters/prometheus adapters/http adapters/promql
               adapters/kubernetes run cli)
  add_subdirectory(${folder})
endforeach()
