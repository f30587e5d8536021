// What the strategy says about its size.

#pragma once

#include <cmath>
#include <cstdint>

#include "bellows/model/cause.h"
#include "strategy/adaptive/tuner.h"

namespace bellows::internal::adaptive {

// Why the objective cannot be met unless someone acts.
enum class Obstacle : std::uint8_t { kNone, kMaximumSize, kSlowBoot };

// Adding zero turns -0 into 0.
inline double Tenths(double slots) { return std::round(slots * 10) / 10 + 0.0; }

inline Cause PlanCause(const Plan& plan, Obstacle obstacle, double budget_left) {
  Cause cause = {.reason = Reason::kObjectiveOutOfReach,
                 .facts = {Tenths(plan.forecast.value_or(0)), Tenths(plan.margin),
                           Tenths(plan.catch_up), Fact::Share(budget_left)}};
  if (obstacle == Obstacle::kMaximumSize) {
    cause.text =
        "objective out of reach at the maximum size: forecast {} slots, margin {}, catch-up {}, "
        "budget left {}";
  } else if (obstacle == Obstacle::kSlowBoot) {
    cause.text =
        "objective out of reach, as load rises faster than a boot: forecast {} slots, margin {}, "
        "catch-up {}, budget left {}";
  } else if (plan.for_calendar) {
    cause.reason = Reason::kCalendar;
    cause.text =
        "the calendar expects a rise: forecast {} slots, margin {}, catch-up {}, budget left {}";
  } else {
    cause.reason = Reason::kForecast;
    cause.text = "forecast {} slots, margin {}, catch-up {}, budget left {}";
  }
  return cause;
}

inline Cause QueueOnlyCause(std::int64_t queued, Obstacle obstacle) {
  if (obstacle == Obstacle::kMaximumSize) {
    return {.reason = Reason::kObjectiveOutOfReach,
            .text = "objective out of reach at the maximum size: {} queued",
            .facts = {queued}};
  }
  return {.reason = queued > 0 ? Reason::kBacklog : Reason::kIdle,
          .text = "{} queued; without the busy slots it cannot tell if the objective is met",
          .facts = {queued}};
}

}  // namespace bellows::internal::adaptive
