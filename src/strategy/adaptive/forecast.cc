#include "strategy/adaptive/forecast.h"

#include <algorithm>
#include <cmath>

namespace bellows::internal::adaptive {
namespace {

// Memories, in lead times.
constexpr std::array kDemandMemory = {kLookBack / 4, kLookBack, 1.0, 4.0, 16.0, 1000.0};
constexpr std::array kRateMemory = {0.125, 0.5, 2.0};
constexpr double kModelMemory = 5000;
constexpr double kLifetimeMemory = 10000;
constexpr double kRecentErrorMemory = 24;
constexpr double kAverageMemory = 32;
constexpr double kSkillMemory = 100;

// A pool that has just started fills up, which says nothing about later errors.
constexpr double kSettlingLeads = 2;

// The priors, in the order of Predict()'s inputs, and their strength in lead times of data.
constexpr std::array kNeedPrior = {0.1, 0.0, 0.2, 0.0, 0.0, 0.1, 0.0, 0.0};
constexpr std::array kSpreadPrior = {0.5, 0.2, 0.0};
constexpr double kNeedStiffness = 30;
constexpr double kSpreadStiffness = 10;

// Arrivals by pure chance give about this spread.
constexpr double kFirstSpread = 0.3;
constexpr double kLeastSpread = 0.05;
constexpr double kSpreadPerError = 0.75;
// Errors of more spreads than this count less, so that one flash crowd cannot own the model.
constexpr double kOutlier = 3;
// A rise in arrivals is a surge only beyond this many times their usual noise.
constexpr double kSurgeThreshold = 5;

// The forecast's squared error against the plain average's, to start and to stop trusting it.
constexpr double kTrustBelow = 0.85;
constexpr double kDistrustAbove = 0.95;
constexpr double kFirstLoss = 3;
// At this age both limits are halved: one long burst can flatter a young forecast.
constexpr double kTrustYouth = 8;

double Rise(double from, double to) { return std::max(0.0, std::sqrt(to) - std::sqrt(from)); }

}  // namespace

Forecaster::Forecaster(Duration wait)
    : wait_(wait),
      need_model_(kNeedPrior),
      spread_model_(kSpreadPrior),
      forecast_loss_(kFirstLoss),
      average_loss_(kFirstLoss) {}

Outlook Forecaster::Observe(const Sample& sample) {
  const double leads = sample.leads();
  age_ += leads;
  undisturbed_ += leads;
  for (std::size_t i = 0; i < kWindows; ++i) {
    demand_[i].Add(sample.mean_demand, leads, kDemandMemory[i]);
  }
  for (std::size_t i = 0; i < kRateWindows; ++i) {
    arrival_rate_[i].Add(sample.arrivals / sample.span.count(), leads, kRateMemory[i]);
  }
  lifetime_demand_.Add(demand(kMedium), leads, kLifetimeMemory);
  lifetime_square_.Add(Square(demand(kMedium)), leads, kLifetimeMemory);
  const double need = Need(sample);
  peak_need_ = std::max(need, peak_need_ * Retained(leads, kModelMemory));
  average_root_.Add(std::sqrt(need), leads, kAverageMemory);

  const OpenForecast made = Predict(sample);
  open_.Note(made, sample.span, sample.lead);
  std::optional<Outcome> outcome;
  const double horizon = open_.age(0) / sample.lead;
  if (horizon >= 0.5 && undisturbed_ - horizon >= kSettlingLeads) {
    Learn(open_[0], need, leads);
    outcome = {.forecast = open_[0].forecast,
               .need = need,
               .work = sample.arrivals * (sample.service_time / sample.lead),
               .leads = leads};
  }
  return {.need = need,
          .forecast = made.forecast,
          .outcome = outcome,
          .predictable = predictable_,
          .peak_need = std::max(peak_need_, made.forecast.need),
          .lasting_demand = std::min({demand(kBrief), demand(kShort), demand(kMedium)}),
          .recent_demand = demand(kShort),
          .arriving_demand = arrival_rate_.back().value() * sample.service_time.count(),
          .surge = Surge(sample),
          .relative_spread = UsualSpread() / std::sqrt(demand(kLongRun) + 1),
          .peakiness = (lifetime_square_.value() + 1) / (Square(lifetime_demand_.value()) + 1)};
}

double Forecaster::Need(const Sample& sample) const {
  const Seconds service = sample.service_time;
  double need = service * sample.demand / (service + wait_);
  for (const Window window : {kInstant, kBrief}) {
    const Seconds back = kDemandMemory[window] * sample.lead;
    need = std::max(need,
                    (service * sample.demand + back * demand(window)) / (service + wait_ + back));
  }
  return need;
}

double Forecaster::Surge(const Sample& sample) {
  const double usual = arrival_rate_.back().value();
  const double root = std::sqrt(sample.arrivals / sample.span.count());
  // The mean error in the root of a Poisson count.
  const double chance = 0.4 / std::sqrt(sample.span.count());
  const double surely = root - kSurgeThreshold * std::max(rate_noise_.value(), chance);
  rate_noise_.Add(std::abs(root - std::sqrt(usual)), sample.leads(), kSkillMemory);
  return std::max(0.0, Square(std::max(0.0, surely)) - usual) * sample.service_time.count();
}

double Forecaster::UsualSpread() const {
  const double doubt = 1 / std::max(1.0, age_ - kSettlingLeads);
  return std::max(kLeastSpread, std::lerp(usual_error_.value(), kFirstSpread, doubt));
}

Forecaster::OpenForecast Forecaster::Predict(const Sample& sample) const {
  const auto arriving = [&](std::size_t window) {
    return arrival_rate_[window].value() * sample.service_time.count();
  };
  const double base = demand(kLong);
  OpenForecast made = {
      .base_need = base,
      .base_spread = UsualSpread(),
      .need_inputs = {sample.demand - base, demand(kShort) - base, demand(kMedium) - base,
                      demand(kLongRun) - base, arriving(0) - base, arriving(1) - base,
                      arriving(2) - base, base},
      .average_root = average_root_.value()};
  const double need = std::max(0.0, base + need_model_.Predict(made.need_inputs));
  made.spread_inputs = {(Rise(arriving(2), arriving(1)) + Rise(base, need)) / 2,
                        recent_error_.value() - usual_error_.value(), made.base_spread};
  const double spread = made.base_spread + spread_model_.Predict(made.spread_inputs);
  made.forecast = {.need = need,
                   .spread = std::max(made.base_spread / 2, spread),
                   .level = (need + 1) / (demand(kLongRun) + 1)};
  return made;
}

void Forecaster::Learn(const OpenForecast& made, double need, double leads) {
  const Forecast& forecast = made.forecast;
  const double error = std::abs(std::sqrt(need) - std::sqrt(forecast.need));
  const double retained = Retained(leads, kModelMemory);
  // Each sample counts by the inverse of the variance expected of it.
  const double weight = leads / Square(forecast.spread);
  const double slots_per_root_squared = 4 * (1 + std::max(forecast.need, made.base_need));
  const double trust = kOutlier / std::max(kOutlier, error / forecast.spread);
  need_model_.Add(made.need_inputs, need - made.base_need, weight * trust / slots_per_root_squared,
                  retained);
  spread_model_.Add(made.spread_inputs, kSpreadPerError * error - made.base_spread, weight,
                    retained);
  usual_error_.Add(kSpreadPerError * error, leads, kModelMemory);
  recent_error_.Add(kSpreadPerError * error, leads, kRecentErrorMemory);
  since_fit_ += leads;
  if (since_fit_ >= 1) {
    since_fit_ = 0;
    need_model_.Fit(kNeedPrior, kNeedStiffness);
    spread_model_.Fit(kSpreadPrior, kSpreadStiffness);
  }

  const double kept = Retained(leads, kSkillMemory);
  forecast_loss_ = forecast_loss_ * kept + leads * Square(error);
  average_loss_ = average_loss_ * kept + leads * Square(std::sqrt(need) - made.average_root);
  const double limit = (predictable_ ? kDistrustAbove : kTrustBelow) * age_ / (age_ + kTrustYouth);
  predictable_ = forecast_loss_ <= limit * average_loss_;
}

void Forecaster::OpenForecast::Persist(Archive& archive) {
  PersistFinite(archive, forecast.need, forecast.spread, forecast.level, base_need, base_spread,
                average_root);
  for (double& input : need_inputs) PersistFinite(archive, input);
  for (double& input : spread_inputs) PersistFinite(archive, input);
}

void Forecaster::Persist(Archive& archive) {
  PersistFinite(archive, age_, undisturbed_, peak_need_, since_fit_, forecast_loss_, average_loss_);
  archive(demand_, arrival_rate_, rate_noise_, lifetime_demand_, lifetime_square_, average_root_,
          open_, need_model_, spread_model_, usual_error_, recent_error_, predictable_);
}

}  // namespace bellows::internal::adaptive
