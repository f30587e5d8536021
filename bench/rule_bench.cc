// One call of each rule, once warm, on inputs that keep changing.

#include <benchmark/benchmark.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "allocations.h"
#include "base/time_zone.h"
#include "bellows/rules/alignment.h"
#include "bellows/rules/backoff.h"
#include "bellows/rules/boot_ledger.h"
#include "bellows/rules/burst.h"
#include "bellows/rules/data_floor.h"
#include "bellows/rules/dataflow_rates.h"
#include "bellows/rules/demand.h"
#include "bellows/rules/floor_keeper.h"
#include "bellows/rules/idle.h"
#include "bellows/rules/scale_down.h"
#include "bellows/rules/scale_up.h"
#include "bellows/rules/scaling_behavior.h"
#include "bellows/rules/target_tracking.h"
#include "bellows/rules/time_window.h"
#include "bellows/rules/vertex_scaling.h"
#include "bellows/rules/watermark.h"

namespace bellows::rule_bench {

using namespace std::chrono_literals;
using internal::CatchUpRate, internal::RoundRate, internal::SampleSeries,
    internal::SourceTargetRate;
using internal::FindOpening, internal::Instants, internal::SourceTrueRate, internal::TrueRate;

// For the rules that take a list.
constexpr int kListed = 10;

// Times `rule(level, now)`, with a random level from 1 to 100, and a second between calls.
template <typename Rule>
void Measure(benchmark::State& state, Rule rule) {
  std::array<int, 4096> levels{};
  std::mt19937 random(1);
  for (int& level : levels) level = std::uniform_int_distribution(1, 100)(random);
  std::size_t next = 0;
  Time now{};
  const auto call = [&] {
    // Otherwise the compiler would fold the options and lists that the rule holds.
    benchmark::DoNotOptimize(&rule);
    benchmark::DoNotOptimize(rule(levels[next++ % levels.size()], now += 1s));
  };
  while (next < 2 * levels.size()) call();
  const bench::CountAllocations allocations(state);
  for ([[maybe_unused]] auto iteration : state) call();
}

std::vector<Instance> HalfBusy() {
  std::vector<Instance> instances;
  instances.reserve(kListed);
  for (int i = 0; i < kListed; ++i) {
    instances.push_back({.id = "worker-" + std::to_string(i), .busy_slots = i % 2});
  }
  return instances;
}

void Alignments(benchmark::State& state) {
  const auto units = static_cast<int>(state.range(0));
  const AlignmentInput limits{.units = units, .max_parallelism = units * 3 / 4};
  Measure(state, [input = limits, step = units / 100](int level, Time) mutable {
    input.target = level * step;
    return Align(input);
  });
}
BENCHMARK(Alignments)->Name("Align")->Arg(128)->Arg(32'749);

void Backoff(benchmark::State& state) {
  Measure(state,
          [options = BackoffOptions{}](int level, Time) { return BackoffDelay(options, level); });
}
BENCHMARK(Backoff)->Name("Rule/backoff");

void Boots(benchmark::State& state) {
  Measure(state, [ledger = BootLedger(), instances = HalfBusy()](int level, Time now) mutable {
    ledger.Enter(instances[static_cast<std::size_t>(level % kListed)].id, 1, now + 10s);
    return ledger.BootingSlots(now);
  });
}
BENCHMARK(Boots)->Name("Rule/boot_ledger");

// One sample and one decision.
void Bursts(benchmark::State& state) {
  Measure(state, [options = BurstRuleOptions{}, burst = BurstState{}](int level, Time now) mutable {
    RecordBurstLoad(options, burst, 10.0 * level, now);
    return DecideBurst(options, burst, 6, now);
  });
}
BENCHMARK(Bursts)->Name("Rule/burst");

void DataFloors(benchmark::State& state) {
  const DataSet cache{.members = 9, .owners = 2, .when_full = WhenFull::kEvict, .capacity = 20};
  Measure(state, [data = cache](int level, Time) mutable {
    data.size = level;
    return DataFloor(data);
  });
}
BENCHMARK(DataFloors)->Name("Rule/data_floor");

// A source's rates from a window of samples.
void DataflowRates(benchmark::State& state) {
  Measure(state, [options = RateOptions{}](int level, Time now) {
    SampleSeries lag;
    for (int i = 0; i < kListed; ++i) lag.Add(now + i * 1s, i * level);
    const double input = 1000.0 / level;
    return VertexRates{.true_rate = RoundRate(SourceTrueRate(options, TrueRate(input, 0.6), {})),
                       .target_rate = RoundRate(SourceTargetRate(input, lag)),
                       .catch_up_rate = CatchUpRate(lag, 30min)};
  });
}
BENCHMARK(DataflowRates)->Name("Rule/dataflow_rates");

void Demand(benchmark::State& state) {
  Measure(state, [tenants = std::vector<Tenant>(kListed, {5, 3, 20})](int level, Time) mutable {
    tenants.back().queued = level;
    return ServiceableLoad(tenants);
  });
}
BENCHMARK(Demand)->Name("Rule/demand");

void FloorKeeper(benchmark::State& state) {
  Measure(state, [options = FloorKeeperOptions{.min_slots = 50}, step = FloorKeeperStep{}](
                     int level, Time now) mutable {
    return step = KeepFloor(options, step.state, level, now);
  });
}
BENCHMARK(FloorKeeper)->Name("Rule/floor_keeper");

void Idle(benchmark::State& state) {
  Measure(state, [tracker = IdleTracker(), instances = HalfBusy()](int level, Time now) mutable {
    instances.back().busy_slots = level % 2;
    return tracker.Observe(instances, now);
  });
}
BENCHMARK(Idle)->Name("Rule/idle");

void ScaleDown(benchmark::State& state) {
  const std::vector<Instance> instances = HalfBusy();
  IdleTracker tracker;
  tracker.Observe(instances, Time());
  const ScaleDownInput input{instances, tracker.Observe(instances, Time(1h))};
  Measure(state, [input, options = ScaleDownOptions{}, victims = std::vector<std::size_t>()](
                     int level, Time now) mutable {
    options.min_slots = level % kListed;
    return ChooseVictims(options, {}, input, now, victims);
  });
}
BENCHMARK(ScaleDown)->Name("Rule/scale_down");

void ScaleUp(benchmark::State& state) {
  Measure(state, [options = ScaleUpOptions{}, step = ScaleUpStep{}](int level, Time now) mutable {
    return step = DecideScaleUp(options, step.state,
                                {.capacity_slots = 10, .busy_slots = 8, .queued = level}, now);
  });
}
BENCHMARK(ScaleUp)->Name("Rule/scale_up");

void Behavior(benchmark::State& state) {
  Measure(state, [options = TrackingOptions{.behavior = ScalingBehavior{}},
                  tracking = TrackingState{}, size = 1](int level, Time now) mutable {
    const std::array<std::optional<int>, 1> wishes = {level};
    const int next = DecideTracking(options, tracking, size, wishes, now).instances;
    tracking.NoteChange(now, next - size);
    return size = next;
  });
}
BENCHMARK(Behavior)->Name("Rule/scaling_behavior");

void Tracking(benchmark::State& state) {
  const std::vector<InstanceSample> half_used(kListed, {.usage = 0.5, .request = 1});
  Measure(state, [goal = TrackingGoal{}, samples = half_used](int level, Time) mutable {
    samples.back().usage = level / 10.0;
    return TrackTarget(
        goal, {.current_instances = kListed, .observed_instances = kListed, .instances = samples});
  });
}
BENCHMARK(Tracking)->Name("Rule/target_tracking");

void Windows(benchmark::State& state) {
  const TimeWindow office{
      .days = {std::chrono::Monday, std::chrono::Friday}, .start = 9h, .end = 17h};
  Measure(state, [office](int level, Time) {
    const auto utc = [](std::chrono::local_seconds local) {
      const std::chrono::sys_seconds instant(local.time_since_epoch());
      return Instants{instant, instant};
    };
    return FindOpening(office, std::chrono::sys_days(2026y / 1 / 5) + level * 2h, 5min, utc);
  });
}
BENCHMARK(Windows)->Name("Rule/time_window");

void Vertices(benchmark::State& state) {
  Measure(state, [options = VertexOptions{}, delay = internal::ShrinkDelay()](int level,
                                                                              Time now) mutable {
    const VertexStep step =
        ScaleVertex(options, {.current = 16,
                              .key_groups = 128,
                              .keyed = true,
                              .rates = {.true_rate = 1000, .target_rate = 10.0 * level}});
    benchmark::DoNotOptimize(step);
    return delay.Next(1h, 16, step, now);
  });
}
BENCHMARK(Vertices)->Name("Rule/vertex_scaling");

void Marks(benchmark::State& state) {
  Measure(state, [marks = Watermarks{}](int level, Time) {
    return DecideWatermark(
        marks, {.current_instances = 9, .fullest = level / 100.0, .data_floor_instances = 2});
  });
}
BENCHMARK(Marks)->Name("Rule/watermark");

}  // namespace bellows::rule_bench
