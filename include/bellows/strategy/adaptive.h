// State how long jobs may wait, and this finds a cheap way to keep to it:
//
//   Adaptive({.objective = {.wait = 10s, .late_share = 0.01}})  // 99% start within 10 s
//
//   size = forecast of the highest load within a boot + margin + what drains the backlog in time
//
// It tries hundreds of margins on paper, against the pool's own load, and follows the cheapest that
// keep to the objective. docs/strategies/adaptive.md has the method.
//
// Needs Snapshot::load, and does better with its totals. Threads: see strategy.h.

#pragma once

#include <chrono>
#include <optional>

#include "bellows/model/cause.h"
#include "bellows/model/time.h"
#include "bellows/strategy/strategy.h"

namespace bellows {

// A job is late if it starts more than `wait` after it arrived.
struct WaitObjective {
  Duration wait = std::chrono::seconds(10);
  // The share of jobs that may be late, from 0 to 1.
  double late_share = 0.01;

  bool operator==(const WaitObjective&) const = default;
};

struct AdaptiveOptions {
  // Stricter costs more spare capacity. LoadTotals::late_starts must count by the same wait.
  WaitObjective objective{};
  // From a launch until the instance takes work. Learnt from launches if unset or too short.
  std::optional<Duration> boot_time{};
  // The zone whose clocks the load follows, so that daily and weekly rhythms stay right when those
  // clocks change. An IANA name. It is no std::string, so that these options can be constexpr.
  ShortName time_zone = "UTC";
};

StrategyPtr Adaptive(const AdaptiveOptions& options = {});

}  // namespace bellows
