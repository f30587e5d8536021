// Every built-in strategy and combinator, set up for a pool whose jobs are also its data.

#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "bellows/strategy/adaptive.h"
#include "bellows/strategy/backlog.h"
#include "bellows/strategy/burst.h"
#include "bellows/strategy/combinators.h"
#include "bellows/strategy/schedule.h"
#include "bellows/strategy/target.h"
#include "bellows/strategy/watermark.h"

namespace bellows::built_ins {

using namespace std::chrono_literals;

// Each job stands for one instance's worth of memory, spread evenly.
inline void AddSignals(Snapshot& pool) {
  const auto jobs = static_cast<double>(pool.load->busy_slots + pool.load->queued);
  const int ready = std::max(pool.ready_instances.value_or(1), 1);
  for (Instance& instance : pool.instances) {
    if (instance.state == InstanceState::kReady) instance.signals = {{"memory", jobs / ready}};
  }
  pool.signals.push_back({"jobs", jobs});
  pool.data_floor_instances = 1;
}

inline StrategyPtr QuickWatermark() { return Watermark({.settle_time = 0s}); }

// The fake pools start at midnight.
inline StrategyPtr FirstHalfHour(int instances, int otherwise) {
  return Schedule({.windows = {{.when = {.start = 0min, .end = 30min}, .instances = instances}},
                   .otherwise_instances = otherwise});
}

template <typename Function>
struct Named {
  std::string name;
  std::function<Function> make;
};

inline const std::vector<Named<StrategyPtr()>> kStrategies = {
    {"backlog", [] { return Backlog(); }},
    {"schedule", [] { return FirstHalfHour(14, 3); }},
    {"target", [] { return Target(); }},
    {"target_on_memory", [] { return Target({.metrics = {{.signal = "memory"}}}); }},
    {"watermark", QuickWatermark},
    {"burst", [] { return Burst(); }},
    {"adaptive", [] { return Adaptive(); }},
};

inline const std::vector<Named<StrategyPtr(StrategyPtr)>> kCombinators = {
    {"alone", [](StrategyPtr inner) { return inner; }},
    {"max", [](StrategyPtr inner) { return Max(std::move(inner), Fixed(3)); }},
    {"stabilize",
     [](StrategyPtr inner) {
       return Stabilize(std::move(inner), {30s, 1min});
     }},
    {"rate_limit",
     [](StrategyPtr inner) {
       return RateLimit(std::move(inner), {.grow_instances = 2, .shrink_share = 0.2});
     }},
    {"spare", [](StrategyPtr inner) { return Spare(std::move(inner), {.instances = 2}); }},
    {"aligned", [](StrategyPtr inner) { return Aligned(std::move(inner), {.units = 24}); }},
    {"scale_to_zero", [](StrategyPtr inner) { return ScaleToZero(std::move(inner)); }},
};

// The given strategy under all combinators at once.
inline StrategyPtr UnderAll(StrategyPtr strategy) {
  for (const auto& combinator : kCombinators) strategy = combinator.make(std::move(strategy));
  return strategy;
}

}  // namespace bellows::built_ins
