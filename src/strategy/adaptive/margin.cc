#include "strategy/adaptive/margin.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "bellows/model/count.h"
#include "strategy/adaptive/fading.h"

namespace bellows::internal::adaptive {
namespace {

constexpr std::size_t kMarginBins = ForecastMargin::kErrorBins;
constexpr std::size_t kMarginLevels = ForecastMargin::kLevels;

constexpr double kMarginMemory = 2000;
constexpr double kLeadsBetweenFadings = 50;
// An error also counts at other levels, by this factor for each level between.
constexpr double kNeighbourWeight = 0.3;
// Logistic errors of this scale, in spreads, stand in for this many lead times of data.
constexpr double kPriorScale = 1.1;
constexpr double kPriorLeads = 8;
// A change of size has its own cost, so an instance must be worth this much more than its price
// to be launched, and this much less to be released.
constexpr double kLaunchReluctance = 0.4;
constexpr double kReleaseReluctance = 0.4;
// Keeps the weight of work that met almost no need finite.
constexpr double kLeastNeed = 0.5;

// Bins are narrow around no error and widen towards the tails.
constexpr double kBinOfNoError = 24;
constexpr double kBinGrowth = 0.055;
constexpr double kBinKnee = 1.5;

constexpr double kSteadyMemory = 32;
// Half the width of the range, in standard deviations.
constexpr double kSteadySlack = 0.1;
// Standard deviations added after one lead time; they shrink in proportion to the time seen.
constexpr double kSteadyDoubt = 1.5;
// The first lead times count less, since the pool may have been filling up.
constexpr double kSteadyYouth = 100;

struct ErrorBin {
  // In spreads.
  double highest_error = 0;
  double prior_work = 0;
};

const std::array<ErrorBin, kMarginBins>& ErrorBins() {
  static const std::array<ErrorBin, kMarginBins> bins = [] {
    std::array<ErrorBin, kMarginBins> made{};
    double share_from_here = 1;
    for (std::size_t i = 0; i < kMarginBins; ++i) {
      const double error =
          kBinKnee * std::sinh((static_cast<double>(i) - kBinOfNoError) * kBinGrowth);
      const double share_above = 1 / (1 + std::exp(error / kPriorScale));
      made[i] = {.highest_error = error,
                 .prior_work = kPriorLeads * (share_from_here - share_above)};
      share_from_here = share_above;
    }
    return made;
  }();
  return bins;
}

std::size_t BinOfError(double spreads) {
  const int bin = CeilToCount(std::asinh(spreads / kBinKnee) / kBinGrowth + kBinOfNoError);
  return std::min(static_cast<std::size_t>(bin), kMarginBins - 1);
}

// Between two neighbouring levels, which are half a doubling apart and start at an eighth.
struct LevelPlace {
  explicit LevelPlace(double level) {
    const double place = 2 * std::log2(level) + 6;
    below = std::min(static_cast<std::size_t>(FloorToCount(place)), kMarginLevels - 2);
    fraction = std::clamp(place - static_cast<double>(below), 0.0, 1.0);
  }

  std::size_t below;
  double fraction;
};

// The standard normal value that is exceeded with this probability (Hastings' approximation).
double UpperQuantile(double probability) {
  const double t = std::sqrt(-2 * std::log(std::min(probability, 0.5)));
  return t - (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t));
}

}  // namespace

void ForecastMargin::Learn(const Outcome& outcome) {
  since_fading_ += outcome.leads;
  if (since_fading_ >= kLeadsBetweenFadings) {
    const double retained = Retained(since_fading_, kMarginMemory);
    since_fading_ = 0;
    for (Level& level : levels_) {
      for (double& work : level.work) work *= retained;
      level.leads *= retained;
    }
  }

  const Forecast& forecast = outcome.forecast;
  const std::size_t bin =
      BinOfError((std::sqrt(outcome.need) - std::sqrt(forecast.need)) / forecast.spread);
  const double work = outcome.work / std::max(outcome.need, kLeastNeed);
  const auto add = [&](Level& level, double& weight) {
    level.work[bin] += weight * work;
    level.leads += weight * outcome.leads;
    weight *= kNeighbourWeight;
  };
  const LevelPlace place(forecast.level);
  double downwards = std::pow(kNeighbourWeight, place.fraction);
  double upwards = kNeighbourWeight / downwards;
  for (std::size_t i = place.below + 1; i-- > 0;) add(levels_[i], downwards);
  for (std::size_t i = place.below + 1; i < kLevels; ++i) add(levels_[i], upwards);
}

SizeRange ForecastMargin::Choose(const Forecast& forecast, double price,
                                 int slots_per_instance) const {
  const LevelPlace place(forecast.level);
  const Level& below = levels_[place.below];
  const Level& above = levels_[place.below + 1];
  const auto between = [&](double low, double high) { return low + place.fraction * (high - low); };
  const double per_slot = 1.0 / slots_per_instance;
  const double price_per_work =
      price * per_slot / (between(below.leads, above.leads) + kPriorLeads);
  const double root = std::sqrt(forecast.need);
  const std::array<ErrorBin, kMarginBins>& bins = ErrorBins();

  SizeRange best;
  double launching = std::numeric_limits<double>::infinity();
  double keeping = launching;
  // From the largest size down, for as long as lateness alone is not the greater cost.
  double lateness = 0;
  for (std::size_t i = kErrorBins; i-- > 0 && lateness <= launching;) {
    const double slots = Square(std::max(0.0, root + bins[i].highest_error * forecast.spread));
    const int instances = CeilToCount(slots * per_slot);
    const auto consider = [&](double instance_price, double& lowest, int& choice) {
      const double cost = instances * instance_price + lateness;
      if (cost <= lowest) choice = instances;
      lowest = std::min(lowest, cost);
    };
    consider(1 + kLaunchReluctance, launching, best.least);
    consider(1 - kReleaseReluctance, keeping, best.most);
    const double work = between(below.work[i], above.work[i]) + bins[i].prior_work;
    lateness += price_per_work * work * std::max(slots, kLeastNeed);
  }
  return best;
}

void ForecastMargin::Level::Persist(Archive& archive) {
  for (double& each : work) PersistFinite(archive, each);
  PersistFinite(archive, leads);
}

void ForecastMargin::Persist(Archive& archive) {
  archive(levels_);
  PersistFinite(archive, since_fading_);
}

void SteadyMargin::Learn(const Sample& sample, double need) {
  age_ += sample.leads();
  if (age_ <= 1) return;
  const double retained = Retained(sample.leads(), kSteadyMemory);
  const double jobs = sample.arrivals * std::sqrt(std::min(1.0, age_ / kSteadyYouth));
  jobs_ = jobs_ * retained + jobs;
  roots_ = roots_ * retained + jobs * std::sqrt(need);
  squares_ = squares_ * retained + jobs * need;
}

// Zero once the jobs have all but faded.
double SteadyMargin::MeanPerJob(double sum) const { return jobs_ > 0.01 ? sum / jobs_ : 0; }

double SteadyMargin::need() const { return Square(MeanPerJob(roots_)); }

SizeRange SteadyMargin::Choose(double late_share, int slots_per_instance) const {
  const double deviation = std::sqrt(std::max(0.0, MeanPerJob(squares_) - need()));
  const double deviations = UpperQuantile(late_share) + kSteadyDoubt / std::max(age_, 1.0);
  const auto instances = [&](double slack) {
    const double root = std::max(0.0, MeanPerJob(roots_) + deviation * (deviations + slack));
    return CeilToCount(Square(root) / slots_per_instance);
  };
  return {.least = instances(-kSteadySlack), .most = instances(kSteadySlack)};
}

}  // namespace bellows::internal::adaptive
