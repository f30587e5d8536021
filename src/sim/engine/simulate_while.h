// A simulation that a search may abandon as soon as it knows enough.

#pragma once

#include <functional>
#include <span>

#include "absl/status/statusor.h"
#include "bellows/sim/job.h"
#include "bellows/sim/score.h"
#include "bellows/sim/simulator.h"
#include "bellows/strategy/strategy.h"

namespace bellows::internal {

// Given the time of a round, and the counts, work and cost so far. Work counts once it has started.
using KeepGoing = std::function<bool(sim::Millis time, const sim::Score& so_far)>;

// Like sim::Simulate(), but gives kCancelled once `keep_going`, if set, says no.
absl::StatusOr<sim::Score> SimulateWhile(std::span<const sim::Job> jobs, StrategyPtr strategy,
                                         const sim::Options& options, const KeepGoing& keep_going);

}  // namespace bellows::internal
