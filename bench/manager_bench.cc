// 100,000 count-only pools at one round a second, on the manager's own threads and on real time.
// An iteration is one second. The counters:
//
//   core_share      the process's CPU time over the time that passed
//   bytes_per_pool  growth of the heap, with the allocator's overhead, strategies and accessors
//   rounds          in a second; fewer than the pools would mean that some were skipped

#include "bellows/control/manager.h"

#include <benchmark/benchmark.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <memory>
#include <string>
#include <thread>
#include <utility>

#include "allocations.h"
#include "bellows/strategy/backlog.h"
#include "support/heap.h"

namespace bellows::manager_bench {

using namespace std::chrono_literals;

constexpr int kPools = 100'000;

std::atomic<std::int64_t> rounds_run;
std::atomic<std::int64_t> allocations_made;

class CountedPool final : public PoolAccessor {
 public:
  absl::Status Observe(Snapshot& snapshot) override {
    // Allocations are counted by thread, and these threads are the manager's.
    thread_local std::int64_t counted = 0;
    const std::int64_t made = support::Allocations();
    if (made != counted) allocations_made += made - std::exchange(counted, made);
    rounds_run.fetch_add(1, std::memory_order_relaxed);

    snapshot.requested_instances = size_;
    snapshot.load = Load{.busy_slots = size_ - ++rounds_ % 2};
    return absl::OkStatus();
  }

  absl::Status Resize(int instances, std::string_view /*version*/) override {
    size_ = instances;
    return absl::OkStatus();
  }

 private:
  // Below the minimum, so that the storage for a resize is counted too.
  int size_ = 4;
  int rounds_ = 0;
};

void ManyPools(benchmark::State& state) {
  const double bytes_before = bench::HeapBytes();
  Manager manager;
  absl::Status status;
  for (int i = 0; i < kPools; ++i) {
    status.Update(
        manager.Add(Controller::Create(
                        {.name = "pool-" + std::to_string(i), .min_instances = 8, .interval = 1s},
                        Backlog(), std::make_shared<CountedPool>())
                        .value()));
  }
  status.Update(manager.Start());
  if (!status.ok()) return state.SkipWithError(status.ToString().c_str());
  std::this_thread::sleep_for(4s);

  rounds_run = allocations_made = 0;
  const Time start = std::chrono::steady_clock::now();
  const std::clock_t cpu_start = std::clock();
  for ([[maybe_unused]] auto iteration : state) std::this_thread::sleep_for(1s);
  const double cpu_seconds = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  const double seconds = Seconds(std::chrono::steady_clock::now() - start).count();

  state.counters["core_share"] = cpu_seconds / seconds;
  state.counters["rounds"] = static_cast<double>(rounds_run) / seconds;
  state.counters["allocs"] = static_cast<double>(allocations_made) / seconds;
  state.counters["bytes_per_pool"] = (bench::HeapBytes() - bytes_before) / kPools;
}
BENCHMARK(ManyPools)->Name("Manager")->Iterations(5)->MeasureProcessCPUTime()->Unit(
    benchmark::kMillisecond);

}  // namespace bellows::manager_bench
