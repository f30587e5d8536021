// Grows on a lasting backlog, in steps of 1, 2, 4, ... instances, and gives back what has been idle
// for a while. The rules are in rules/scale_up.h and rules/scale_down.h.
//
// Needs Snapshot::load. In a pool with only a count, "idle" is capacity that has been spare for
// the whole idle timeout. Threads: see strategy.h.

#pragma once

#include <chrono>
#include <optional>

#include "bellows/model/time.h"
#include "bellows/strategy/strategy.h"

namespace bellows {

struct BacklogOptions {
  // How long a backlog lasts before the first step. Longer ignores more blips, but jobs wait.
  Duration backlog_timeout = std::chrono::minutes(1);
  // The time between steps while it lasts.
  Duration sustained_timeout = std::chrono::seconds(30);
  // How long a backlog must be gone before its timer and ramp start over. With zero, one quiet
  // round is enough.
  Duration quiet_timeout = std::chrono::seconds(10);
  // Longer rides out more dips, but pays for idle instances meanwhile.
  Duration idle_timeout = std::chrono::minutes(5);
  // The time between steps down.
  Duration cooldown = std::chrono::minutes(1);
  // The most instances that one step down takes. Unset: all that are idle.
  std::optional<int> max_shrink_instances{};
};

StrategyPtr Backlog(const BacklogOptions& options = {});

}  // namespace bellows
