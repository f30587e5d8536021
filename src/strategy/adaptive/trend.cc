#include "strategy/adaptive/trend.h"

#include <algorithm>
#include <cmath>

namespace bellows::internal::adaptive {
namespace {

// In lead times.
constexpr std::array<double, Trend::kWindows> kDemandMemory = {0.075, 0.3, 1, 4, 16, 1000};
constexpr std::array kRateMemory = {0.125, 0.5, 2.0};

// A jump is chance up to this many usual jumps, plus this much in roots of slots.
constexpr double kChanceJumps = 1.3;
constexpr double kChanceRoot = 0.3;

}  // namespace

void Trend::Note(const Sample& sample) {
  const double leads = sample.leads();
  for (std::size_t i = 0; i < demand_.size(); ++i) {
    demand_[i].Add(sample.mean_demand, leads, kDemandMemory[i]);
  }
  for (std::size_t i = 0; i < arrival_rate_.size(); ++i) {
    arrival_rate_[i].Add(sample.arrivals / sample.span.count(), leads, kRateMemory[i]);
  }
  usual_jump_.Add(std::abs(Jump(sample)), leads, kDemandMemory[kLongRun]);
}

double Trend::Arriving(Window window, const Sample& sample) const {
  return arrival_rate_[window].value() * sample.service_time.count();
}

double Trend::Need(const Sample& sample) const {
  const Seconds service = sample.service_time;
  double need = service * sample.demand / (service + sample.wait);
  for (const Window window : {kInstant, kBrief}) {
    const Seconds back = kDemandMemory[window] * sample.lead;
    const Seconds work = service * sample.demand + back * demand(window);
    need = std::max(need, work / (service + sample.wait + back));
  }
  return need;
}

double Trend::Lasting(const Sample& sample) const {
  const Seconds back = kDemandMemory[kLong] * sample.lead + sample.service_time;
  return std::min(demand(kBrief), demand(kLong)) * (back / (back + sample.wait));
}

double Trend::Reachable(const Sample& sample) const {
  double rate = 0;
  for (const FadingMean& each : arrival_rate_) rate = std::max(rate, each.value());
  return std::max({sample.demand, demand(kLong), demand(kLongRun)}) + rate * sample.lead.count();
}

double Trend::Jump(const Sample& sample) const {
  return Root(Arriving(kInstant, sample)) - Root(Arriving(kShort, sample));
}

double Trend::Surge(const Sample& sample) const {
  const double sure = Jump(sample) - kChanceJumps * usual_jump_.value() - kChanceRoot;
  if (sure <= 0) return 0;
  const double before = Root(Arriving(kShort, sample));
  const double filled = -std::expm1(-(sample.lead / sample.service_time));
  return (Square(before + sure) - Square(before)) * filled;
}

}  // namespace bellows::internal::adaptive
