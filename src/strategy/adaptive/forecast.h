// Forecasts the need one lead time ahead, and how wrong that forecast is likely to be.
//
// The need is the fewest slots with which a job arriving now would start in time. With demand x,
// service time S and allowed wait W, it is the highest over look-backs t of
//
//   (S x + t mean(x over t)) / (S + W + t)
//
// Errors are measured between square roots, where chance has the same size at every level of load.

#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "bellows/model/time.h"
#include "bellows/strategy/archive.h"
#include "strategy/adaptive/fading.h"
#include "strategy/adaptive/meter.h"
#include "strategy/adaptive/recent.h"
#include "strategy/adaptive/ridge.h"

namespace bellows::internal::adaptive {

// How far back the need looks, in lead times. Older excess is left to the catch-up.
inline constexpr double kLookBack = 0.3;

struct Forecast {
  double need = 0;
  // The typical error of the need's square root.
  double spread = 1;
  // The need against the long-run demand: 1 at an ordinary time.
  double level = 1;
};

// A forecast whose time has come.
struct Outcome {
  Forecast forecast{};
  double need = 0;
  // The work that arrived meanwhile, in slots times lead times.
  double work = 0;
  double leads = 0;
};

// What is known of the load after a step.
struct Outlook {
  double need = 0;
  Forecast forecast{};
  std::optional<Outcome> outcome{};
  // Whether forecasts have been clearly better than a plain average of the need.
  bool predictable = false;
  // The highest need in memory, or the forecast if that is higher.
  double peak_need = 0;
  // Demand that has lasted for some lead times and is still there.
  double lasting_demand = 0;
  // Over about the last lead time.
  double recent_demand = 0;
  // The demand that recent arrivals make for, and how far this step's surely exceed it.
  double arriving_demand = 0;
  double surge = 0;
  // The long-run spread against the root of the long-run demand.
  double relative_spread = 0;
  // The demand that the average job meets against the average demand: 1 if it is constant.
  double peakiness = 1;
};

class Forecaster {
 public:
  explicit Forecaster(Duration wait);

  Outlook Observe(const Sample& sample);
  // Something other than the load has changed the demand, or the demand went unseen. Nothing is
  // learnt from errors until it has settled.
  void Interrupt() { undisturbed_ = 0; }

  void Persist(Archive& archive);

 private:
  // In order of memory.
  enum Window : std::size_t { kInstant, kBrief, kShort, kMedium, kLong, kLongRun, kWindows };
  static constexpr std::size_t kRateWindows = 3;
  using NeedModel = Ridge<8>;
  using SpreadModel = Ridge<3>;

  struct OpenForecast {
    void Persist(Archive& archive);

    Forecast forecast{};
    // The models predict the difference from these two.
    double base_need = 0;
    double base_spread = 0;
    NeedModel::Vector need_inputs{};
    SpreadModel::Vector spread_inputs{};
    double average_root = 0;
  };

  double Need(const Sample& sample) const;
  double Surge(const Sample& sample);
  OpenForecast Predict(const Sample& sample) const;
  void Learn(const OpenForecast& made, double need, double leads);
  double demand(Window window) const { return demand_[window].value(); }
  double UsualSpread() const;

  Seconds wait_;
  // In lead times.
  double age_ = 0;
  double undisturbed_ = 0;
  std::array<FadingMean, kWindows> demand_{};
  std::array<FadingMean, kRateWindows> arrival_rate_{};
  FadingMean rate_noise_;
  FadingMean lifetime_demand_;
  FadingMean lifetime_square_;
  FadingMean average_root_;
  double peak_need_ = 0;

  Recent<OpenForecast> open_;
  NeedModel need_model_;
  SpreadModel spread_model_;
  double since_fit_ = 0;
  FadingMean usual_error_;
  FadingMean recent_error_;
  // Fading sums of squared errors.
  double forecast_loss_;
  double average_loss_;
  bool predictable_ = false;
};

}  // namespace bellows::internal::adaptive
