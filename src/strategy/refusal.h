// How a bad option travels from a factory, which cannot fail, to the planner that refuses it.

#pragma once

#include <memory>
#include <utility>

#include "absl/status/status.h"
#include "bellows/strategy/strategy.h"

namespace bellows::internal {

// A strategy whose Check() gives `error`: what a factory returns for bad options.
StrategyPtr Refused(absl::Status error);

// A `Made` from the `arguments`, unless the check of its options gave an error as `status`.
template <typename Made, typename... Arguments>
StrategyPtr MakeOrRefuse(const absl::Status& status, Arguments&&... arguments) {
  if (!status.ok()) return Refused(status);
  return std::make_unique<Made>(std::forward<Arguments>(arguments)...);
}

// Like Check(), but also refuses null.
absl::Status CheckStrategy(const StrategyPtr& strategy);

}  // namespace bellows::internal
