// One proposal of each strategy and combinator, for a count-only pool that follows it at once
// through a noisy daily load. Feeding the pool is part of the time: see Strategy/fixed.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <random>
#include <vector>

#include "allocations.h"
#include "bellows/strategy/adaptive.h"
#include "bellows/strategy/archive.h"
#include "bellows/strategy/backlog.h"
#include "bellows/strategy/burst.h"
#include "bellows/strategy/combinators.h"
#include "bellows/strategy/schedule.h"
#include "bellows/strategy/target.h"
#include "bellows/strategy/watermark.h"

namespace bellows::strategy_bench {

using namespace std::chrono_literals;

class DailyPool {
 public:
  explicit DailyPool(Duration interval) : interval_(interval) {
    std::mt19937 random(1);
    const std::int64_t rounds = 24h / interval;
    for (std::int64_t round = 0; round < rounds; ++round) {
      const double day = static_cast<double>(round) / static_cast<double>(rounds);
      const double mean = 60 - 40 * std::cos(2 * std::numbers::pi * day);
      jobs_.push_back(std::poisson_distribution(mean)(random));
    }
  }

  // Returns whether the strategy had the data that it needs.
  bool Round(bellows::Strategy& strategy) {
    if (++next_ == jobs_.size()) next_ = 0;
    Observe(jobs_[next_]);
    const Proposal proposal = strategy.Propose(snapshot_, context_);
    context_.after_gap = false;
    if (proposal.kind != Proposal::Kind::kSize) return false;
    size_ = std::clamp(proposal.instances, context_.min_instances, context_.max_instances);
    return true;
  }

 private:
  // Each job takes one interval.
  void Observe(int jobs) {
    context_.now.steady += interval_;
    *context_.now.wall += interval_;
    context_.current_instances = context_.ready_instances = snapshot_.requested_instances = size_;
    context_.capacity_slots = std::int64_t{size_} * context_.slots_per_instance;
    Load& load = *snapshot_.load;
    LoadTotals& totals = *load.totals;
    totals.completions += load.busy_slots;
    totals.busy_time += load.busy_slots * interval_;
    totals.queued_time += load.queued * interval_;
    const std::int64_t waiting = load.queued + jobs;
    load.busy_slots = std::min(waiting, context_.capacity_slots);
    totals.late_starts += std::min(load.queued, load.busy_slots);
    load.queued = waiting - load.busy_slots;
    totals.arrivals += jobs;
    totals.starts += load.busy_slots;
  }

  Duration interval_;
  std::vector<int> jobs_;
  std::size_t next_ = 0;
  int size_ = 10;
  Snapshot snapshot_{.load = Load{.totals = LoadTotals{}}, .data_floor_instances = 1};
  Context context_{.now = {.wall = std::chrono::sys_days(2026y / 1 / 5)},
                   .after_gap = true,
                   .min_instances = 1,
                   .max_instances = 100,
                   .slots_per_instance = 4};
};

void Strategy(benchmark::State& state, const StrategyPtr& strategy, Duration interval = 15s) {
  if (!strategy->Check().ok()) return state.SkipWithError("the options are bad");
  DailyPool pool(interval);
  for (std::int64_t round = 0; round < 72h / interval; ++round) pool.Round(*strategy);
  bool never_blind = true;
  {
    const bench::CountAllocations allocations(state);
    for ([[maybe_unused]] auto iteration : state) never_blind &= pool.Round(*strategy);
  }
  if (!never_blind) state.SkipWithError("a round proposed no size");
}

// The counters are its heap, and the size of what it saves, after three days.
void AdaptiveSize(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    DailyPool pool(15s);
    const double bytes_before = bench::HeapBytes();
    const StrategyPtr strategy = Adaptive();
    for (std::int64_t round = 0; round < 72h / 15s; ++round) pool.Round(*strategy);
    state.counters["bytes"] = bench::HeapBytes() - bytes_before;
    Archive archive;
    strategy->Persist(archive);
    state.counters["saved_bytes"] = static_cast<double>(archive.bytes().size());
  }
}
BENCHMARK(AdaptiveSize)->Iterations(1);

StrategyPtr OfficeHours() {
  return Schedule({.time_zone = "Europe/Berlin",
                   .windows = {{.when = {.start = 8h, .end = 18h}, .instances = 40}},
                   .otherwise_instances = 20});
}

BENCHMARK_CAPTURE(Strategy, fixed, Fixed(30));
BENCHMARK_CAPTURE(Strategy, backlog, Backlog());
BENCHMARK_CAPTURE(Strategy, schedule, OfficeHours());
BENCHMARK_CAPTURE(Strategy, target, Target());
BENCHMARK_CAPTURE(Strategy, watermark, Watermark({.signal = ""}));
// It answers as if it had decided every two seconds, so its work depends on the interval.
BENCHMARK_CAPTURE(Strategy, burst_1s, Burst(), 1s);
BENCHMARK_CAPTURE(Strategy, burst, Burst(), 2s);
BENCHMARK_CAPTURE(Strategy, burst_15s, Burst());
BENCHMARK_CAPTURE(Strategy, burst_1min, Burst(), 1min);
BENCHMARK_CAPTURE(Strategy, burst_10min, Burst(), 10min);
BENCHMARK_CAPTURE(Strategy, burst_with_delay, Burst({.shrink_delay = 5min}));
BENCHMARK_CAPTURE(Strategy, adaptive, Adaptive());

// Each includes the backlog strategy inside it.
BENCHMARK_CAPTURE(Strategy, max, Max(Backlog(), Fixed(10)));
BENCHMARK_CAPTURE(Strategy, stabilize, Stabilize(Backlog()));
BENCHMARK_CAPTURE(Strategy, rate_limit, RateLimit(Backlog(), {.grow_instances = 4}));
BENCHMARK_CAPTURE(Strategy, spare, Spare(Backlog()));
BENCHMARK_CAPTURE(Strategy, aligned, Aligned(Backlog(), {.units = 120}));
BENCHMARK_CAPTURE(Strategy, scale_to_zero, ScaleToZero(Backlog()));

}  // namespace bellows::strategy_bench
