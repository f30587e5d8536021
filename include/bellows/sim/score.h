// What a simulated run cost, and how long its jobs waited. Everything but `jobs` leaves out the
// warm-up. Threads: plain values.

#pragma once

#include <cstdint>
#include <vector>

#include "bellows/sim/job.h"

namespace bellows::sim {

// By nearest rank: each is the wait of some job.
struct WaitPercentiles {
  Millis p50{};
  Millis p90{};
  Millis p95{};
  Millis p99{};
  Millis max{};

  bool operator==(const WaitPercentiles&) const = default;
};

struct Score {
  std::int64_t jobs = 0;
  std::int64_t scored_jobs = 0;
  std::int64_t late_jobs = 0;
  // Whether the late jobs are within the objective's share. If not, a low cost means nothing.
  bool met = true;
  // The summed durations of the scored jobs.
  Millis work{};
  // Instance time from launch to release, booting and draining included.
  Millis cost{};
  // The cost if no slot were ever idle: work / slots per instance.
  std::chrono::duration<double, std::milli> bound{};
  std::int64_t launches = 0;
  WaitPercentiles wait{};
  // When the last job ended.
  Millis end{};
  // With Options::keep_waits, the wait of every job in the order given, the warm-up's included.
  std::vector<Millis> waits{};
  // Jobs that PoolOptions::drain_timeout ended early. They are not run again, and count as late.
  std::int64_t cut_jobs = 0;

  // Both are zero without scored jobs.
  double late_share() const {
    return scored_jobs > 0 ? static_cast<double>(late_jobs) / static_cast<double>(scored_jobs) : 0;
  }
  double cost_over_bound() const { return bound.count() > 0 ? cost / bound : 0; }

  bool operator==(const Score&) const = default;
};

}  // namespace bellows::sim
