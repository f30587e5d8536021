// Made-up steps for the tests of the adaptive strategy's parts.

#pragma once

#include <chrono>

#include "strategy/adaptive/sample.h"

namespace bellows::adaptive_samples {

inline constexpr Seconds kLead = std::chrono::minutes(1);
inline constexpr int kStepsPerLead = 4;
inline constexpr Seconds kSpan = kLead / kStepsPerLead;

// A step in which `demand` jobs of 30 seconds run, none of which may wait.
inline internal::adaptive::Sample Flowing(double demand, double late_share = 0) {
  return {.span = kSpan,
          .lead = kLead,
          .service_time = 2 * kSpan,
          .demand = demand,
          .mean_demand = demand,
          .arrivals = demand / 2,
          .fell_due = demand / 2,
          .late_jobs = demand / 2 * late_share};
}

}  // namespace bellows::adaptive_samples
