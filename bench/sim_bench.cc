// How many jobs the simulator runs in a second.

#include <benchmark/benchmark.h>

#include <chrono>
#include <vector>

#include "bellows/sim/shapes.h"
#include "bellows/sim/simulator.h"

namespace bellows::sim_bench {

using namespace std::chrono_literals;

// A million one-minute jobs over two weeks, with a round every five seconds.
void SimulateFixedSize(benchmark::State& state) {
  constexpr int kInstances = 24;
  const std::vector<sim::Job> jobs = sim::MakeJobs({.span = std::chrono::days(14),
                                                    .base_jobs_per_second = 0.3,
                                                    .peak_jobs_per_second = 1.4,
                                                    .mean_duration = 1min})
                                         .value();
  const sim::Options options{.pool = {.slots_per_instance = 4, .interval = 5s},
                             .initial_instances = kInstances};
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(sim::Simulate(jobs, Fixed(kInstances), options).value().late_jobs);
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(jobs));
}
BENCHMARK(SimulateFixedSize)->Unit(benchmark::kMillisecond);

}  // namespace bellows::sim_bench
