// Follows the mean load over a slow window, and jumps when a fast window shows a burst, like
// Knative's autoscaler:
//
//   instances = ceil(mean load / target)
//
// The rule is in rules/burst.h. Whatever the time between rounds, it is given one sample a second
// and decides every two. With Load::totals it also sees what happened between rounds.
// Threads: see strategy.h.

#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "bellows/model/time.h"
#include "bellows/strategy/strategy.h"

namespace bellows {

struct BurstOptions {
  // The load on the whole pool, such as requests in flight. Empty: busy slots plus queued jobs.
  std::string signal{};
  // The load that one instance should carry. Unset: `utilization` of its slots.
  std::optional<double> target{};
  double utilization = 0.7;
  // Longer is steadier, but slower to follow. Whole seconds, from 6 seconds to an hour.
  Duration stable_window = std::chrono::minutes(1);
  // Whole seconds. Unset: a tenth of the stable window.
  std::optional<Duration> panic_window{};
  // Panic starts when the fast window needs this many times the ready instances.
  double panic_threshold = 2;
  // The factors by which the ready instances may grow and shrink in two seconds.
  double max_grow_rate = 1000;
  double max_shrink_rate = 2;
  // How long a higher answer is remembered.
  Duration shrink_delay{};
  // The fewest instances while there is any load.
  int activation_instances = 1;
  // An instance goes only if the rest could carry this share more. 0.05 lets a pool rest whose load
  // wavers around a multiple of the target, for at most that share of cost. Knative has none.
  double shrink_tolerance = 0;
};

StrategyPtr Burst(BurstOptions options = {});

}  // namespace bellows
