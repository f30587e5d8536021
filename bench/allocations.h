// Adds the counter `allocs`, heap allocations per iteration, to a benchmark:
//
//   const CountAllocations allocations(state);
//   for (auto _ : state) { ... }

#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "support/heap.h"

namespace bellows::bench {

// Zero where the allocator cannot tell.
inline double HeapBytes() {
#ifdef __GLIBC__
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
#else
  return 0;
#endif
}

class CountAllocations {
 public:
  explicit CountAllocations(benchmark::State& state) : state_(state) {}
  CountAllocations(const CountAllocations&) = delete;
  CountAllocations& operator=(const CountAllocations&) = delete;
  ~CountAllocations() {
    const auto made = static_cast<double>(support::Allocations() - before_);
    state_.counters["allocs"] = benchmark::Counter(made, benchmark::Counter::kAvgIterations);
  }

 private:
  benchmark::State& state_;
  std::int64_t before_ = support::Allocations();
};

}  // namespace bellows::bench
