// How a bad option travels from a factory, which cannot fail, to the planner that refuses it.

#pragma once

#include "absl/status/status.h"
#include "bellows/strategy/strategy.h"

namespace bellows::internal {

// A strategy whose Check() gives `error`: what a factory returns for bad options.
StrategyPtr Refused(absl::Status error);

// Like Check(), but also refuses null.
absl::Status CheckStrategy(const StrategyPtr& strategy);

}  // namespace bellows::internal
