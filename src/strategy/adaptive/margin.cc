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

// Under no pressure a late job costs this times a power of the relative spread, over the late
// share.
constexpr double kPriceFactor = 0.9;
constexpr double kPricePower = 0.8;
// Lateness that is cheaper to avoid than this is always avoided, which saves budget for bad days.
constexpr double kLeastPrice = 3.5;

// One step in load can make errors look huge, so no margin reaches further beyond the root of the
// peak need than this share of it, or this much.
constexpr double kBeyondPeak = 0.15;
constexpr double kLeastBeyondPeak = 0.55;

constexpr double kMarginMemory = 2000;
constexpr double kLeadsBetweenFadings = 50;
// An error also counts at other levels, by this factor for each level between.
constexpr double kNeighbourWeight = 0.3;
// Logistic errors of this scale, in spreads, stand in for this many lead times of data.
constexpr double kPriorScale = 1;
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

constexpr double kSteadyMemory = 56;
// The first lead times count less, since the pool may have been filling up.
constexpr double kSteadyYouth = 100;
// So that one burst cannot set a young pool's size, from this age a root counts as at most so many
// standard deviations, plus chance, above the mean. The limit opens at the pace of the last value.
constexpr double kClipAge = 10;
constexpr double kClipDeviations = 0.8;
constexpr double kClipChance = 0.3;
constexpr double kClipOpeningAge = 200;
// The rest are in standard deviations. Bursty load has a longer tail than the normal one, and gets
// these two on top: the second divided by the age, and both in full from this relative deviation.
constexpr double kLongTail = 0.55;
constexpr double kLongTailDoubt = 8;
constexpr double kBurstyDeviation = 0.25;
// For each unit of the pressure's logarithm, growing by this power of the age up to this one.
constexpr double kSteadyResponse = 0.7;
constexpr double kSteadyResponsePower = 0.3;
constexpr double kSteadyMaturity = 1000;
// Half the width of the range.
constexpr double kSteadySlack = 0.2;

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

double LatenessPrice(const Outlook& outlook, double late_share, double pressure,
                     double wait_leads) {
  const double usual = kPriceFactor * std::pow(outlook.relative_spread, kPricePower) / late_share;
  const double price = std::max(kLeastPrice, std::max(kLeastPrice, usual) * pressure);
  // A job that can wait out a boot is often saved by a launch, which the errors do not show.
  return price / std::max(1.0, wait_leads);
}

SizeRange MarginLimits(const Sample& sample, const Outlook& outlook, double late_share,
                       Seconds wait, int slots_per_instance) {
  // Jobs much shorter than a step bunch up by chance, unseen. Queueing theory bounds the slots for
  // that twice: by the root of the demand, and by how fast spare slots clear a queue.
  const double demand = outlook.lasting_demand;
  const double rarity = std::max(0.0, -std::log(late_share));
  double for_chance = std::min(std::sqrt(rarity * demand), 2 * demand);
  if (wait > Seconds::zero())
    for_chance = std::min(for_chance, rarity * sample.service_time / wait);
  const double unseen = sample.span / (sample.span + sample.service_time);

  const double root = std::sqrt(outlook.peak_need);
  const double most = Square(root + std::max(kLeastBeyondPeak, kBeyondPeak * root));
  return {.least = FloorToCount((demand + unseen * for_chance) / slots_per_instance + 0.5),
          .most = CeilToCount(most / slots_per_instance)};
}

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
  double root = std::sqrt(need);
  if (age_ > kClipAge && jobs_ > 1) {
    const double deviations = kClipDeviations + Square(age_ / kClipOpeningAge);
    root = std::min(root, MeanPerJob(roots_) + deviations * Deviation() + kClipChance);
  }
  const double retained = Retained(sample.leads(), kSteadyMemory);
  const double jobs = sample.arrivals * std::sqrt(std::min(1.0, age_ / kSteadyYouth));
  jobs_ = jobs_ * retained + jobs;
  roots_ = roots_ * retained + jobs * root;
  squares_ = squares_ * retained + jobs * Square(root);
}

// Zero once the jobs have all but faded.
double SteadyMargin::MeanPerJob(double sum) const { return jobs_ > 0.01 ? sum / jobs_ : 0; }

double SteadyMargin::Deviation() const {
  return std::sqrt(std::max(0.0, MeanPerJob(squares_) - need()));
}

double SteadyMargin::need() const { return Square(MeanPerJob(roots_)); }

SizeRange SteadyMargin::Choose(double late_share, double pressure, int slots_per_instance) const {
  const double mean = MeanPerJob(roots_);
  if (mean <= 0) return {};
  const double deviation = Deviation();
  const double burstiness = std::min(1.0, deviation / mean / kBurstyDeviation);
  const double maturity = std::pow(std::min(1.0, age_ / kSteadyMaturity), kSteadyResponsePower);
  const double deviations = UpperQuantile(late_share) +
                            burstiness * (kLongTail + kLongTailDoubt / std::max(age_, 1.0)) +
                            maturity * kSteadyResponse * std::log(pressure);
  const auto instances = [&](double slack) {
    const double root = std::max(0.0, mean + deviation * (deviations + slack));
    return CeilToCount(Square(root) / slots_per_instance);
  };
  return {.least = instances(-kSteadySlack), .most = instances(kSteadySlack)};
}

}  // namespace bellows::internal::adaptive
