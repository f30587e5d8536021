find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *_bench.cc)
set(heap_counter ${PROJECT_SOURCE_DIR}/tests/support/heap.cc)
set_source_files_properties(${heap_counter} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
bellows_add_program(bellows_bench SOURCES ${sources} ${heap_counter}
                    LINK bellows::bellows bellows::sim benchmark::benchmark_main)
target_include_directories(bellows_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)

add_subdirectory(quality)
