#include "sim/engine/run_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "base/option_check.h"
#include "bellows/model/explain.h"
#include "sim/engine/conditions.h"

namespace bellows::internal {

using sim::Millis;

absl::Status CheckRunOptions(const sim::Options& options) {
  const Duration interval = options.pool.interval;
  OptionCheck check("simulation");
  check.Between("boot_time", options.boot_time, Millis::zero(), sim::kMaxSpan)
      .Between("warm_up", options.warm_up, Millis::zero(), sim::kMaxSpan)
      .AtLeast("objective.wait", options.objective.wait, Duration::zero())
      .Between("objective.late_share", options.objective.late_share, 0, 1)
      .AtLeast("initial_instances", options.initial_instances.value_or(0), 0)
      .Require(interval % Millis(1) == Duration::zero(), "interval", FactText(interval),
               "whole milliseconds")
      .Between("metric_lag", options.metric_lag, Millis::zero(), kMaxMetricLag)
      .Between("boot_spread", options.boot_spread, 0, 1)
      .Between("failed_launch_share", options.failed_launch_share, 0, kMaxFailedLaunchShare);
  if (options.pool_kind == PoolKind::kInstances) {
    const Duration timeout = options.pool.boot_timeout;
    check.Require(std::chrono::floor<Millis>(timeout) >= options.boot_time, "boot_timeout",
                  FactText(timeout),
                  fmt::format("at least the boot time of {}, or launches expire before they join",
                              FactText(options.boot_time)));
  }
  return check.status();
}

absl::Status CheckRunLength(Millis end, Millis interval) {
  if (end > sim::kMaxSpan) {
    return absl::OutOfRangeError(fmt::format("simulation: the run would last over {} days",
                                             sim::kMaxSpan / std::chrono::days(1)));
  }
  if (end / interval > sim::kMaxRounds) {
    return absl::OutOfRangeError(fmt::format(
        "simulation: {} at an interval of {} is over {} rounds; choose a longer interval",
        FactText(end), FactText(interval), sim::kMaxRounds));
  }
  return absl::OkStatus();
}

absl::Status CheckJobs(std::span<const sim::Job> jobs, Millis interval) {
  // Leaves room for every sum of work and cost.
  constexpr Millis kMostWork = Millis::max() / 4;
  if (std::ssize(jobs) > sim::kMaxJobs) {
    return absl::OutOfRangeError(fmt::format("simulation: there are {} jobs, but at most {} may be",
                                             jobs.size(), sim::kMaxJobs));
  }
  Millis previous{};
  Millis end{};
  Millis work{};
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const sim::Job& job = jobs[i];
    if (job.arrival < previous || job.duration < Millis(1)) {
      return absl::InvalidArgumentError(fmt::format(
          "simulation: job {} arrives at {} ms and lasts {} ms, but must arrive at {} ms or later "
          "and last at least 1 ms",
          i, job.arrival.count(), job.duration.count(), previous.count()));
    }
    if (job.arrival > sim::kMaxSpan || job.duration > sim::kMaxSpan) {
      return CheckRunLength(Millis::max(), interval);
    }
    previous = job.arrival;
    end = std::max(end, job.arrival + job.duration);
    work += job.duration;
    if (work > kMostWork) {
      return absl::OutOfRangeError("simulation: the jobs' durations add up to over 2^61 ms");
    }
  }
  return CheckRunLength(end, interval);
}

}  // namespace bellows::internal
