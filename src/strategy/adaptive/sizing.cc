#include "strategy/adaptive/sizing.h"

#include <algorithm>
#include <cmath>

#include "strategy/adaptive/fading.h"

namespace bellows::internal::adaptive {
namespace {

// No wish goes beyond this multiple of the highest need that was seen or is forecast.
constexpr double kCeilingFactor = 1.25;
// The catch-up asks for no more than this many slots for each job in the pool.
constexpr double kMostSlotsPerJob = 2.7;
// A backlog should be gone within a service time, the allowed wait and this many lead times.
constexpr double kClearLeads = 0.3;
// Jobs that can wait for a boot need this many spreads less.
constexpr double kPatientSpreads = 2.5;

}  // namespace

Sizing::Sizing(const Sample& sample, const Outlook& outlook, const Forecast& forecast,
               int slots_per_instance) {
  const double slots = slots_per_instance;
  const auto instances = [&](double value) { return static_cast<float>(value / slots); };
  const auto root = [&](double value) { return static_cast<float>(value / std::sqrt(slots)); };
  const Seconds service = sample.service_time;
  // From 0, if a job cannot wait for a launch, to 1, if it easily can.
  const double patience = std::clamp(sample.wait / sample.lead - 0.5, 0.0, 1.0);

  centre_ = root(forecast.centre - kPatientSpreads * patience * forecast.spread);
  spread_ = root(forecast.spread);
  // However little work comes, a job that meets an empty pool waits for a boot. So while jobs are
  // expected, a floor is worth at least part of an instance.
  const float least_root = outlook.jobs_expected ? 0.5F : 0;
  usual_mean_ = Higher(least_root, root(outlook.usual_mean));
  usual_deviation_ = root(outlook.usual_deviation);
  peak_ = Higher(least_root, root(outlook.peak));
  ceiling_ = static_cast<float>(kCeilingFactor * Square(Higher(peak_, root(forecast.centre))));
  spread_width_ = instances(Square(forecast.centre + forecast.spread) - Square(forecast.centre));

  const Seconds slack = std::max(Seconds::zero(), sample.wait - sample.lead);
  const double present = sample.demand * (service / (service + slack));
  base_ = instances(std::lerp(Square(forecast.centre), present, patience));
  demand_ = instances(sample.demand);
  surge_ = instances(outlook.surge * (1 - patience));
  surge_top_ = instances(outlook.recent_demand) + surge_;

  leads_ = static_cast<float>(sample.leads());
  per_waiting_job_ =
      static_cast<float>(service / (service + sample.wait + kClearLeads * sample.lead));
  most_per_job_ = static_cast<float>(std::lerp(kMostSlotsPerJob, 1, patience));
}

}  // namespace bellows::internal::adaptive
