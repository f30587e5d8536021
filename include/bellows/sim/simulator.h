// Replays jobs against a strategy on virtual time, through the same Planner that production uses:
//
//   absl::StatusOr<sim::Score> score = sim::Simulate(jobs, Backlog(), {.boot_time = 45s});
//
// The pool has only a count, and one first-in first-out queue. In each millisecond, in this order:
// jobs end; boots end; jobs arrive; queued jobs start, each on the oldest ready instance with a
// free slot; and, at multiples of the interval, there is a round. To shrink, the pool cancels
// boots, newest first, and then drains the ready instances with the fewest jobs, newest first. A
// draining instance never returns. The run stops when the last job ends.
//
// A snapshot has the counts, the load with its totals and oldest wait, a data floor of 0, and two
// signals, "cpu" and "memory", which both give the busy share of the ready slots.
// Threads: calls share nothing, so any number may run at once on the same jobs.

#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "absl/status/statusor.h"
#include "bellows/control/pool_options.h"
#include "bellows/model/decision.h"
#include "bellows/model/snapshot.h"
#include "bellows/model/time.h"
#include "bellows/sim/job.h"
#include "bellows/sim/score.h"
#include "bellows/strategy/adaptive.h"
#include "bellows/strategy/strategy.h"

namespace bellows::sim {

// The most rounds in one run: about three years at one a second.
inline constexpr std::int64_t kMaxRounds = 100'000'000;

// The pool as a round found it, and what was decided.
struct Round {
  Millis time{};
  // Its oldest wait and totals are always set. The totals count from time 0.
  Load load{};
  int ready_instances = 0;
  int booting_instances = 0;
  int draining_instances = 0;
  Decision decision{};
};

struct Options {
  // Bounds, slots, guards and the interval, which must be whole milliseconds.
  PoolOptions pool{};
  Millis boot_time = std::chrono::minutes(1);
  WaitObjective objective{};
  // Jobs that arrive before this, and what is spent before it, are not scored.
  Millis warm_up{};
  // Ready at time 0, within the pool's bounds. Unset: enough for twice the warm-up's mean load.
  std::optional<int> initial_instances{};
  // The wall time at time 0, for schedules. The default is Monday, 1 January 2024, 00:00 UTC.
  WallTime start{std::chrono::seconds(1'704'067'200)};
  // Fills Score::waits.
  bool keep_waits = false;
  // Called after each decision, for timelines and progress.
  std::function<void(const Round&)> on_round{};
};

// `jobs` must be in order of arrival. Bad options, jobs or strategies give kInvalidArgument. A run
// that would pass kMaxJobs, kMaxSpan or kMaxRounds gives kOutOfRange, and one whose strategy leaves
// the last jobs without any instance for good gives kFailedPrecondition.
absl::StatusOr<Score> Simulate(std::span<const Job> jobs, StrategyPtr strategy,
                               const Options& options = {});

}  // namespace bellows::sim
