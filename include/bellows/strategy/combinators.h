// Wrappers for any strategy, yours included. The outermost has the last word:
//
//   RateLimit(Max(Backlog(), Fixed(10)), {.shrink_instances = 2})
//
// Each asks what it wraps in every round, and passes on its victims, its saved state and its bad
// options. None lets a blind strategy's pool shrink. Threads: see strategy.h.

#pragma once

#include <chrono>
#include <concepts>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bellows/model/time.h"
#include "bellows/rules/alignment.h"
#include "bellows/strategy/strategy.h"

namespace bellows {

// The largest size; the first wins a tie. Those that abstain are skipped. If one is blind, the
// others can only grow the pool.
StrategyPtr Max(std::vector<StrategyPtr> strategies);

template <std::convertible_to<StrategyPtr>... More>
StrategyPtr Max(StrategyPtr first, More... more) {
  std::vector<StrategyPtr> strategies;
  strategies.push_back(std::move(first));
  (strategies.push_back(std::move(more)), ...);
  return Max(std::move(strategies));
}

struct StabilizeOptions {
  // Longer ignores more spikes, but jobs wait meanwhile.
  Duration grow_window{};
  // Longer rides out more dips, but pays for idle instances meanwhile.
  Duration shrink_window = std::chrono::minutes(5);
};

// Moves only as far as every proposal within the window agrees. After a start or a gap, a whole
// window must be seen first.
StrategyPtr Stabilize(StrategyPtr strategy, const StabilizeOptions& options = {});

// A direction with neither limit is free, and with both, the one that allows more applies. A share
// is of the size at the period's start, rounded up to at least one instance.
struct RateLimitOptions {
  std::optional<int> grow_instances{};
  std::optional<double> grow_share{};
  std::optional<int> shrink_instances{};
  std::optional<double> shrink_share{};
  Duration period = std::chrono::minutes(1);
};

// Limits how far the pool moves in any one period. Only changes that happened count.
StrategyPtr RateLimit(StrategyPtr strategy, const RateLimitOptions& options);

// The larger of the two applies.
struct SpareOptions {
  int instances = 1;
  // Of the busy instances, rounded up.
  double share = 0;
};

// At least the instances that the busy slots fill, plus headroom. Needs Snapshot::load.
StrategyPtr Spare(StrategyPtr strategy, const SpareOptions& options = {});

struct AlignedOptions {
  // The partitions or shards that the instances share.
  int units = 1;
  AlignmentMode mode = AlignmentMode::kOptimal;
};

// Moves each new size but zero to one that suits the units; see rules/alignment.h. No size is
// above the units, unless the mode is kOff.
StrategyPtr Aligned(StrategyPtr strategy, const AlignedOptions& options);

// Active while its value is above the threshold. Unless that is negative, a negative value is a bad
// sample.
struct ActivationTrigger {
  // A signal of the pool. Empty: the jobs in Snapshot::load.
  std::string signal{};
  double threshold = 0;
};

struct ScaleToZeroOptions {
  // Empty: one ActivationTrigger with its defaults.
  std::vector<ActivationTrigger> triggers{};
  // Longer spares more cold starts, but pays for an idle pool meanwhile.
  Duration idle_timeout = std::chrono::minutes(5);
  // The fewest instances while awake.
  int active_instances = 1;
  // The size while asleep. The pool's min_instances still applies.
  int idle_instances = 0;
};

// Puts the pool to sleep once no trigger has been active for the timeout, whatever the strategy
// proposes, and wakes it as soon as one is. A trigger that cannot be read keeps it awake.
StrategyPtr ScaleToZero(StrategyPtr strategy, ScaleToZeroOptions options = {});

}  // namespace bellows
