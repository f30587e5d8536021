#include "strategy/adaptive/tuner.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "bellows/model/count.h"
#include "strategy/adaptive/fading.h"
#include "strategy/adaptive/settings.h"

namespace bellows::internal::adaptive {
namespace {

constexpr double kLeadsPerChoice = 3;
// A calm record favours a gentle catch-up. So once the overdue jobs alone are this share of the
// budget, the catch-up is at least this.
constexpr double kAlarmShare = 0.1;
constexpr double kAlarmCatchUp = 4;
// The calendar matters once it adds half an instance, and this share of the size.
constexpr double kCalendarShare = 0.1;

int WholeInstances(double instances) { return CeilToCount(instances - kRoundOff); }

Plan PlanForStillDemand(const Sample& sample, double still_demand, float urgent, int slots) {
  // A long queue may be a batch rather than callers, so it is met by doubling.
  double size = still_demand / slots;
  if (sample.backlog > sample.demand) {
    size = std::max<double>(urgent, std::min(size, (2 * sample.demand + 1) / slots));
  }
  return {.least = WholeInstances(size),
          .most = WholeInstances(size + 1.0 / slots),
          .forecast = size * slots};
}

}  // namespace

Plan PlanWithoutLesson(const Sample& sample, int slots_per_instance) {
  const double jobs = std::max(sample.demand + sample.backlog, sample.mean_demand);
  double size = jobs / slots_per_instance;
  // Short jobs need one instance and long ones a slot each. This is wrong by the same factor for
  // both, and the first instances soon show which it is.
  if (sample.unmeasured) size = std::sqrt(size);
  return {.least = CeilToCount(size), .most = kMaxCount, .catch_up = size * slots_per_instance};
}

Plan Tuner::Step(const Sample& sample, const Outlook& outlook, const RealPool& pool,
                 double allowance) {
  const Sizing sizing(sample, outlook, outlook.forecast, pool.shape.slots_per_instance);
  shadows_.Step(sample, outlook.forecast, sizing, pool.shape);
  period_.Add(sample, pool.heeded);
  if (period_.leads >= kLeadsPerChoice) {
    choice_.Record(shadows_.TakeTally(), std::exchange(period_, {}));
    choice_.Choose(allowance, outlook.randomness);
  }
  return MakePlan(sample, outlook, sizing, pool);
}

Tuner::Blended Tuner::Blend(const Sizing& sizing, const Sizing& without_calendar) const {
  const SettingTable& settings = Settings();
  Blended blended;
  for (const Followed& followed : choice_.followed()) {
    const auto weight = static_cast<float>(followed.weight);
    const std::size_t i = followed.setting;
    blended.wish += weight * sizing.Wish(settings.margin[i], settings.floor[i]);
    blended.wish_without_calendar +=
        weight * without_calendar.Wish(settings.margin[i], settings.floor[i]);
    blended.held += weight * shadows_.held(i);
    blended.band += weight * settings.band[i];
    blended.catch_up += weight * settings.catch_up[i];
  }
  return blended;
}

float Tuner::Urgent(const Sample& sample, const Sizing& sizing, const RealPool& pool,
                    float catch_up) const {
  const int slots = pool.shape.slots_per_instance;
  const bool alarm = sample.Overdue(pool.ready_slots) > 1 + kAlarmShare * choice_.budget();
  if (alarm) catch_up = Higher(catch_up, static_cast<float>(kAlarmCatchUp));
  const float urgent = sizing.Urgent(catch_up, static_cast<float>(sample.backlog / slots),
                                     static_cast<float>(pool.ready_slots / slots));
  if (pool.heeded) return urgent;
  // The backlog of a pause is not worth more than a slot for each job.
  const auto jobs = static_cast<float>((sample.demand + sample.backlog) / slots);
  return Higher(sizing.base(), Lower(urgent, jobs));
}

Plan Tuner::MakePlan(const Sample& sample, const Outlook& outlook, const Sizing& sizing,
                     const RealPool& pool) const {
  const int slots = pool.shape.slots_per_instance;
  const Sizing without_calendar(sample, outlook, outlook.without_calendar, slots);
  const Blended blended = Blend(sizing, without_calendar);
  const float urgent = Urgent(sample, sizing, pool, blended.catch_up);
  const double with_calendar = std::max(blended.wish, sizing.base());
  const double calendar =
      with_calendar - std::max(blended.wish_without_calendar, without_calendar.base());
  const bool calendar_matters = calendar >= std::max(0.5, kCalendarShare * with_calendar);

  if (outlook.still_demand && !calendar_matters) {
    return PlanForStillDemand(sample, *outlook.still_demand, urgent, slots);
  }
  float wish = blended.wish;
  // A fall is an error like any other and widens the spread, but it is no reason to launch.
  if (outlook.falling && !calendar_matters) {
    wish = Lower(wish, static_cast<float>(pool.slots / slots));
  }
  const double covered = std::max(wish, sizing.base());
  const double forecast = Square(outlook.forecast.centre);
  return {.least = WholeInstances(std::max(wish, urgent)),
          .most = WholeInstances(sizing.Kept(blended.held, urgent, blended.band)),
          .forecast = forecast,
          .margin = covered * slots - forecast,
          .catch_up = std::max(0.0, urgent - covered) * slots,
          .for_calendar = calendar_matters && calendar >= urgent - covered};
}

void Plan::Persist(Archive& archive) {
  archive(least, most, forecast, for_calendar);
  PersistFinite(archive, margin, catch_up);
}

}  // namespace bellows::internal::adaptive
