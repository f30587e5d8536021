// Forecasts the highest need during the next lead time, and how wrong that is likely to be. The
// need at its end would not do: a launch for a short spike would be cancelled before it was ready.
//
// It works on square roots of slots, where chance has the same size at every level of load. Three
// regressions are learnt from its own errors:
//
//   trend  = a . (averages of demand and of arrivals over several spans)
//   centre = trend + b . (each rhythm's bias at this time)
//   spread = usual error + c . (recent errors, rise, level, each rhythm's risk at this time)

#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "bellows/model/time.h"
#include "bellows/strategy/archive.h"
#include "strategy/adaptive/fading.h"
#include "strategy/adaptive/level.h"
#include "strategy/adaptive/recent.h"
#include "strategy/adaptive/rhythm.h"
#include "strategy/adaptive/ridge.h"
#include "strategy/adaptive/sample.h"
#include "strategy/adaptive/stillness.h"
#include "strategy/adaptive/trend.h"

namespace bellows::internal::adaptive {

// In roots of slots. The spread is the mean size of the centre's error.
struct Forecast {
  double centre = 0;
  double spread = 0;
};

// What is known of the load after a step.
struct Outlook {
  Forecast forecast{};
  Forecast without_calendar{};
  // From 0, if the forecast explains all changes of the need, to 1, if a plain average is as good.
  double randomness = 1;
  // See level.h.
  double usual_mean = 0;
  double usual_deviation = 0;
  double peak = 0;
  bool jobs_expected = false;
  // In slots; see trend.h.
  double recent_demand = 0;
  double surge = 0;
  // The demand has halved within the last few lead times.
  bool falling = false;
  // See stillness.h.
  std::optional<double> still_demand{};
};

class Forecaster {
 public:
  explicit Forecaster(const Trend& trend = {}, const Level& level = {});

  // `local_time` is when the sample's step ended.
  Outlook Observe(const Sample& sample, Seconds local_time);
  // Something other than the load has changed the demand, or the demand went unseen. Nothing is
  // learnt from errors until it has settled.
  void Interrupt() { undisturbed_ = 0; }

  void Persist(Archive& archive);

 private:
  static constexpr std::size_t kRhythms = 4;
  using TrendModel = Ridge<9>;
  using BiasModel = Ridge<kRhythms>;
  using SpreadModel = Ridge<4 + kRhythms>;

  // A forecast with all that went into it, kept until its outcome is known.
  struct OpenForecast {
    void Persist(Archive& archive);

    double local_seconds = 0;
    double root_of_need = 0;
    // The models predict differences: the trend from `base`, and the spread from `usual_error`.
    double base = 0;
    double trend = 0;
    double usual_error = 0;
    Forecast forecast{};
    TrendModel::Vector trend_inputs{};
    BiasModel::Vector bias_inputs{};
    SpreadModel::Vector spread_inputs{};
  };

  OpenForecast Predict(const Sample& sample, Seconds local_time, double root_of_need);
  double Spread(const SpreadModel::Vector& inputs) const;
  void Learn(const OpenForecast& made, double outcome, const Sample& sample);

  Trend trend_;
  Level level_;
  Stillness stillness_;
  std::array<Rhythm, kRhythms> rhythms_;
  Recent<OpenForecast, kMostStepsPerLead> open_;
  TrendModel trend_model_;
  BiasModel bias_model_;
  SpreadModel spread_model_;
  FadingMean usual_error_;
  FadingMean recent_error_;
  // The usual values of the spread's inputs for rise, level and room to rise.
  std::array<FadingMean, 3> usual_inputs_{};
  // In lead times.
  double undisturbed_ = 0;
  double since_fit_ = 0;
};

}  // namespace bellows::internal::adaptive
