#include "strategy/adaptive/forecast.h"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace bellows::internal::adaptive {
namespace {

using namespace std::chrono_literals;

// What the models assume until they have data, and the lead times of data that this is worth.
constexpr std::array<double, 9> kTrendPrior = {0.2, 0.1, 0.2, 0.1, 0, 0.1, 0.1, 0, 0};
constexpr std::array<double, 8> kSpreadPrior = {0.3, 0.2};
constexpr double kCentreStiffness = 12;
constexpr double kSpreadStiffness = 30;
// The usual error that is assumed at first, in roots of slots.
constexpr double kFirstError = 0.4;

// In lead times.
constexpr double kRecentErrorMemory = 12;
constexpr double kSettlingLeads = 3;

// In roots of slots, and as a share of the usual error.
constexpr double kLeastError = 0.03;
constexpr double kLeastSpreadShare = 0.65;
// Errors beyond this many spreads pull no harder on the centre.
constexpr double kOutlierSpreads = 4;

// A plain average is wrong by about 0.7 deviations. The power makes a sharp line of the ratio.
double Randomness(double usual_error, double deviation) {
  return Square(Square(std::min(1.0, usual_error / (0.7 * deviation + kLeastError))));
}

}  // namespace

// Five minutes is there because timers are commonly set to it, or to one minute.
Forecaster::Forecaster(const Trend& trend, const Level& level)
    : trend_(trend),
      level_(level),
      rhythms_{Rhythm(5min, 5s, 300), Rhythm(1h, 15s, 72), Rhythm(24h, 2min, 7),
               Rhythm(7 * 24h, 10min, 4)},
      trend_model_(kTrendPrior),
      bias_model_({}),
      spread_model_(kSpreadPrior) {
  usual_error_.Add(kFirstError, kSettlingLeads, kLongMemory);
  recent_error_.Add(kFirstError, kSettlingLeads, kRecentErrorMemory);
}

Outlook Forecaster::Observe(const Sample& sample, Seconds local_time) {
  trend_.Note(sample);
  const double root_of_need = Root(trend_.Need(sample));
  level_.Note(sample, std::max(root_of_need, Root(trend_.Lasting(sample))));
  stillness_.Note(sample);

  undisturbed_ += sample.leads();
  if (undisturbed_ >= kSettlingLeads) {
    const std::size_t oldest = sample.steps_per_lead() - 1;
    double outcome = root_of_need;
    for (std::size_t age = 0; age < oldest; ++age) {
      outcome = std::max(outcome, open_[age].root_of_need);
    }
    Learn(open_[oldest], outcome, sample);
  }

  OpenForecast made = Predict(sample, local_time, root_of_need);
  open_.Push() = made;

  std::fill(made.spread_inputs.end() - kRhythms, made.spread_inputs.end(), 0);
  return {.forecast = made.forecast,
          .without_calendar = {std::max(0.0, made.trend), Spread(made.spread_inputs)},
          .randomness = Randomness(made.usual_error, level_.deviation()),
          .usual_mean = level_.mean(),
          .usual_deviation = level_.deviation(),
          .peak = level_.peak(),
          .jobs_expected = level_.mean() > 0 && !level_.gone(),
          .recent_demand = trend_.demand(Trend::kBrief),
          .surge = trend_.Surge(sample),
          .falling = sample.demand < trend_.demand(Trend::kMedium) / 2,
          .still_demand = stillness_.demand()};
}

Forecaster::OpenForecast Forecaster::Predict(const Sample& sample, Seconds local_time,
                                             double root_of_need) {
  using enum Trend::Window;
  const auto demand = [&](Trend::Window window) { return Root(trend_.demand(window)); };
  const auto arriving = [&](Trend::Window window) { return Root(trend_.Arriving(window, sample)); };

  OpenForecast made = {.local_seconds = local_time.count(),
                       .root_of_need = root_of_need,
                       .base = demand(kMedium),
                       .usual_error = std::max(kLeastError, usual_error_.value())};
  made.trend_inputs = {Root(sample.demand), demand(kBrief),     demand(kShort),   demand(kLong),
                       demand(kLongRun),    arriving(kInstant), arriving(kBrief), arriving(kShort)};
  for (double& input : made.trend_inputs) input -= made.base;
  // The intercept, at the load's own scale.
  made.trend_inputs.back() = demand(kLongRun) + 0.5;
  // After a long flat spell the model takes every rise for chance, which a large one is not.
  const double risen = std::min(root_of_need, demand(kBrief)) - made.usual_error;
  made.trend = std::max(risen, made.base + trend_model_.Predict(made.trend_inputs));
  // What it learnt of short jobs would multiply a burst of long ones.
  made.trend = std::min(made.trend, Root(trend_.Reachable(sample)) + made.usual_error);
  // It does not know that a load can end.
  if (level_.gone()) made.trend = std::min(made.trend, level_.peak());

  // A regression would water down a rise that is sure, but fills only part of its bin.
  double sure = 0;
  for (std::size_t i = 0; i < kRhythms; ++i) {
    if (stillness_.Outlasts(rhythms_[i].period())) continue;
    const Rhythm::Reading reading = rhythms_[i].Read(local_time);
    if (reading.sure_bias > 0) {
      sure = std::max(sure, std::min(made.trend + reading.sure_bias, reading.outcome));
    }
    made.bias_inputs[i] = reading.bias;
    // Only a sure rise is worth stirring a pool at rest.
    if (stillness_.demand() && reading.sure_bias == 0) continue;
    made.spread_inputs[made.spread_inputs.size() - kRhythms + i] = reading.risk;
  }
  const double centre = std::max(sure, made.trend + bias_model_.Predict(made.bias_inputs));

  const double rise =
      std::max(0.0, arriving(kBrief) - arriving(kShort)) + std::max(0.0, made.trend - made.base);
  const double room_to_rise = std::max(0.0, level_.mean() - centre);
  const std::array inputs = {rise, centre, room_to_rise};
  made.spread_inputs[0] = recent_error_.value() - usual_error_.value();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    usual_inputs_[i].Add(inputs[i], sample.leads(), kLongMemory);
    made.spread_inputs[1 + i] = inputs[i] - usual_inputs_[i].value();
  }
  made.forecast = {.centre = centre, .spread = Spread(made.spread_inputs)};
  return made;
}

double Forecaster::Spread(const SpreadModel::Vector& inputs) const {
  const double usual = std::max(kLeastError, usual_error_.value());
  return std::max(kLeastSpreadShare * usual, usual + spread_model_.Predict(inputs));
}

void Forecaster::Learn(const OpenForecast& made, double outcome, const Sample& sample) {
  const double leads = sample.leads();
  const double retained = Retained(leads, kLongMemory);
  const double error = std::abs(outcome - made.forecast.centre);
  const double spread = std::max(made.forecast.spread, kLeastSpreadShare * kLeastError);
  // Each lesson counts by the precision that was expected of it. The calendar is there for the
  // times when that is low, so its lessons all count alike.
  const double weight = leads / (spread * std::max(spread, error / kOutlierSpreads));
  const double even_weight = leads / Square(std::max(made.usual_error, kLeastError));
  trend_model_.Add(made.trend_inputs, outcome - made.base, weight, retained);
  bias_model_.Add(made.bias_inputs, outcome - made.trend, even_weight, retained);
  spread_model_.Add(made.spread_inputs, error - made.usual_error, even_weight, retained);
  usual_error_.Add(error, leads, kLongMemory);
  recent_error_.Add(error, leads, kRecentErrorMemory);
  for (Rhythm& rhythm : rhythms_) {
    rhythm.Learn(Seconds(made.local_seconds), sample.span, {outcome - made.trend, outcome});
  }

  since_fit_ += leads;
  if (since_fit_ < 1) return;
  since_fit_ = 0;
  trend_model_.Fit(kTrendPrior, kCentreStiffness);
  bias_model_.Fit({}, kCentreStiffness);
  spread_model_.Fit(kSpreadPrior, kSpreadStiffness);
}

void Forecaster::OpenForecast::Persist(Archive& archive) {
  PersistFinite(archive, local_seconds, root_of_need, base, trend, usual_error, forecast.centre,
                forecast.spread);
  for (double& input : trend_inputs) PersistFinite(archive, input);
  for (double& input : bias_inputs) PersistFinite(archive, input);
  for (double& input : spread_inputs) PersistFinite(archive, input);
}

void Forecaster::Persist(Archive& archive) {
  archive(trend_, level_, stillness_, rhythms_, open_, trend_model_, bias_model_, spread_model_,
          usual_error_, recent_error_, usual_inputs_);
  PersistAmounts(archive, undisturbed_, since_fit_);
}

}  // namespace bellows::internal::adaptive
