#include "bellows/sim/simulator.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

#include "bellows/control/planner.h"
#include "bellows/model/explain.h"
#include "sim/simulated_pool.h"
#include "strategy/option_check.h"

namespace bellows::sim {
namespace {

// Long enough for a weekly schedule to come round.
constexpr Millis kLongestStranding = std::chrono::days(8);

absl::Status CheckSimulation(const Options& options) {
  const Duration interval = options.pool.interval;
  return internal::OptionCheck("simulation")
      .Between("boot_time", options.boot_time, Millis::zero(), kMaxSpan)
      .Between("warm_up", options.warm_up, Millis::zero(), kMaxSpan)
      .AtLeast("objective.wait", options.objective.wait, Duration::zero())
      .Between("objective.late_share", options.objective.late_share, 0, 1)
      .AtLeast("initial_instances", options.initial_instances.value_or(0), 0)
      .Require(interval % Millis(1) == Duration::zero(), "interval", internal::FactText(interval),
               "whole milliseconds")
      .status();
}

absl::Status CheckRunLength(Millis end, Millis interval) {
  if (end > kMaxSpan) {
    return absl::OutOfRangeError(fmt::format("simulation: the run would last over {} days",
                                             kMaxSpan / std::chrono::days(1)));
  }
  if (end / interval > kMaxRounds) {
    return absl::OutOfRangeError(fmt::format(
        "simulation: {} at an interval of {} is over {} rounds; choose a longer interval",
        internal::FactText(end), internal::FactText(interval), kMaxRounds));
  }
  return absl::OkStatus();
}

absl::Status CheckJobs(std::span<const Job> jobs, Millis interval) {
  // Leaves room for every sum of work and cost.
  constexpr Millis kMostWork = Millis::max() / 4;
  if (std::ssize(jobs) > kMaxJobs) {
    return absl::OutOfRangeError(
        fmt::format("simulation: there are {} jobs, but at most {} may be", jobs.size(), kMaxJobs));
  }
  Millis previous{};
  Millis end{};
  Millis work{};
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const Job& job = jobs[i];
    if (job.arrival < previous || job.duration < Millis(1)) {
      return absl::InvalidArgumentError(fmt::format(
          "simulation: job {} arrives at {} ms and lasts {} ms, but must arrive at {} ms or later "
          "and last at least 1 ms",
          i, job.arrival.count(), job.duration.count(), previous.count()));
    }
    if (job.arrival > kMaxSpan || job.duration > kMaxSpan) {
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

Now SimulatedNow(Millis time, WallTime start) {
  const Time wall = After(Time(start.time_since_epoch()), time);
  return {.steady = Time(time), .wall = WallTime(wall.time_since_epoch())};
}

void ObserveSimulatedPool(const internal::SimulatedPool& pool, Snapshot& snapshot) {
  snapshot.requested_instances = pool.ready_instances() + pool.booting_instances();
  snapshot.ready_instances = pool.ready_instances();
  snapshot.draining_instances = pool.draining_instances();
  snapshot.load = pool.load();
  for (Signal& signal : snapshot.signals) signal.value = pool.utilization();
}

}  // namespace

absl::StatusOr<Score> Simulate(std::span<const Job> jobs, StrategyPtr strategy,
                               const Options& options) {
  absl::StatusOr<Planner> planner = Planner::Create(options.pool, std::move(strategy));
  if (!planner.ok()) return planner.status();
  if (absl::Status status = CheckSimulation(options); !status.ok()) return status;
  const auto interval = std::chrono::floor<Millis>(options.pool.interval);
  if (absl::Status status = CheckJobs(jobs, interval); !status.ok()) return status;

  internal::SimulatedPool pool(jobs, options);
  Snapshot snapshot{.signals = {{.name = "cpu"}, {.name = "memory"}}, .data_floor_instances = 0};
  Plan plan;
  Millis stranded_for{};
  for (Millis time{}; pool.RunUntil(time); time += interval) {
    if (absl::Status status = CheckRunLength(time, interval); !status.ok()) return status;
    ObserveSimulatedPool(pool, snapshot);
    absl::Status planned = planner->Next(snapshot, SimulatedNow(time, options.start), plan);
    if (!planned.ok()) return planned;
    if (options.on_round) {
      options.on_round({.time = time,
                        .load = pool.load(),
                        .ready_instances = pool.ready_instances(),
                        .booting_instances = pool.booting_instances(),
                        .draining_instances = pool.draining_instances(),
                        .decision = plan.decision});
    }
    for (const Action& action : plan.actions) {
      pool.Resize(action.instances);
      planner->Confirm(action, absl::OkStatus());
    }
    stranded_for = pool.stranded() ? stranded_for + interval : Millis::zero();
    if (stranded_for > kLongestStranding + options.boot_time + interval) {
      return absl::FailedPreconditionError(
          fmt::format("simulation: the last {} jobs never get an instance ({})", pool.load().queued,
                      Explain(plan.decision)));
    }
  }
  return pool.TakeScore();
}

}  // namespace bellows::sim
