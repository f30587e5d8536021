// What the controller shares with the planner.

#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "bellows/control/pool_options.h"
#include "bellows/model/decision.h"
#include "bellows/strategy/strategy.h"

namespace bellows::internal {

// `strategy` may be null. `name` is the pool's present one.
absl::Status CheckUpdate(std::string_view name, const PoolOptions& options,
                         const StrategyPtr& strategy);

// The decision of a round that failed.
inline Decision FailedRound(int current_instances, Literal what) {
  return {.current_instances = current_instances,
          .wanted_instances = current_instances,
          .target_instances = current_instances,
          .cause = {.reason = Reason::kError, .text = what},
          .blind = true};
}

}  // namespace bellows::internal
