// What the strategy says about its size.

#pragma once

#include <cstdint>

#include "bellows/model/cause.h"
#include "strategy/adaptive/tuner.h"

namespace bellows::internal::adaptive {

// Why the objective cannot be met unless someone acts.
enum class Obstacle : std::uint8_t { kNone, kMaximumSize, kSlowBoot };

Cause PlanCause(const Plan& plan, Obstacle obstacle, double budget_left);
Cause QueueOnlyCause(std::int64_t queued, Obstacle obstacle);

}  // namespace bellows::internal::adaptive
