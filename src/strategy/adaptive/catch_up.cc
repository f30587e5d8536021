#include "strategy/adaptive/catch_up.h"

#include <algorithm>
#include <cmath>

namespace bellows::internal::adaptive {
namespace {

// The backlog is projected with the need this far into the margin.
constexpr double kPessimism = 0.3;
// Clearing it faster than in this many lead times would buy instances that boot for nothing.
constexpr double kClearingLeads = 0.5;
// In slots. However urgent the backlog, a job can use only one.
constexpr double kMostPerJob = 1.2;

}  // namespace

double CatchUpSlots(const Sample& sample, const Outlook& outlook, const Provision& provision,
                    Seconds wait) {
  const Seconds service = sample.service_time;
  const double services_per_lead = sample.lead / service;
  const Seconds window = service + kLookBack * sample.lead;
  const double coming_demand =
      std::lerp(provision.need, provision.slots, kPessimism) * ((window + wait) / window);
  // Today's jobs matter for as long as they last.
  double mean_demand =
      std::lerp(coming_demand, sample.demand, 0.5 / std::max(1.0, services_per_lead));

  double for_surge = 0;
  if (outlook.surge > 0) {
    const double heading_for = outlook.arriving_demand + provision.surge_gain * outlook.surge;
    const double turnover = -std::expm1(-services_per_lead);
    const double need =
        std::lerp(sample.demand, heading_for, turnover) * (service / (service + wait));
    for_surge = std::max(0.0, need - provision.slots);
    mean_demand =
        std::max(mean_demand, std::lerp(heading_for, sample.demand, turnover / services_per_lead));
  }

  const double backlog =
      sample.backlog + services_per_lead * (mean_demand - provision.coming_slots);
  const double slots_per_job = service / (service + wait + kClearingLeads * sample.lead);
  const double for_every_job = kMostPerJob * (coming_demand + backlog) - provision.slots;
  return for_surge +
         std::max(0.0, std::min(for_every_job, provision.backlog_gain * backlog * slots_per_job));
}

}  // namespace bellows::internal::adaptive
