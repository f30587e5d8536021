// The conditions under which `adaptive` is judged. Its peers are tuned and run under the first.

#pragma once

#include <array>
#include <chrono>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "bellows/sim/job.h"
#include "bellows/sim/score.h"
#include "bellows/sim/simulator.h"
#include "bellows/strategy/adaptive.h"
#include "sim/engine/conditions.h"

namespace bellows::quality {

struct Condition {
  std::string_view name{};
  void (*apply)(sim::Options& options, AdaptiveOptions& adaptive) = nullptr;
};

inline constexpr Condition kAsGiven = {"as given", [](sim::Options&, AdaptiveOptions&) {}};

inline constexpr Condition kPoolOfInstances = {
    "a pool of instances", [](sim::Options& options, AdaptiveOptions&) {
      options.pool_kind = PoolKind::kInstances;
      options.pool.boot_timeout = internal::AmpleBootTimeout(options.boot_time);
    }};

inline constexpr std::array kConditions = {
    kAsGiven,
    Condition{"load 30 s old",
              [](sim::Options& options, AdaptiveOptions&) {
                options.metric_lag = std::chrono::seconds(30);
              }},
    Condition{"gauges only",
              [](sim::Options& options, AdaptiveOptions&) {
                options.load_detail = sim::LoadDetail::kGauges;
              }},
    Condition{"unknown boot time",
              [](sim::Options&, AdaptiveOptions& adaptive) { adaptive.boot_time.reset(); }},
    Condition{"queue length only",
              [](sim::Options& options, AdaptiveOptions&) {
                options.load_detail = sim::LoadDetail::kQueueOnly;
              }},
    Condition{"boots vary by 50%, and 5% of launches fail",
              [](sim::Options& options, AdaptiveOptions&) {
                options.boot_spread = 0.5;
                options.failed_launch_share = 0.05;
              }},
    kPoolOfInstances};

// It is told the objective and, unless the condition hides it, the boot time.
inline absl::StatusOr<sim::Score> RunAdaptive(std::span<const sim::Job> jobs, sim::Options options,
                                              const Condition& condition) {
  AdaptiveOptions adaptive = {.objective = options.objective, .boot_time = options.boot_time};
  condition.apply(options, adaptive);
  return sim::Simulate(jobs, Adaptive(adaptive), options);
}

}  // namespace bellows::quality
