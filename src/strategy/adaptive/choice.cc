#include "strategy/adaptive/choice.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <numeric>

#include "strategy/adaptive/budget.h"
#include "strategy/adaptive/fading.h"

namespace bellows::internal::adaptive {
namespace {

// A record fades over two weeks, and over its own age plus some lead times, so that the first
// periods, when the forecast knew little, soon count for little.
constexpr Seconds kRecordMemory = std::chrono::days(14);
constexpr double kYoungMemory = 75;
// Late jobs of one period beyond this share of the budget count by their root: one freak burst
// should not choose the setting.
constexpr double kLumpShare = 0.05;
// In budgets: the evidence that the shadows' late jobs are right as they are.
constexpr double kCalibrationPrior = 0.5;

// In shares of the cost for one budget. The highest price is reached at this age.
constexpr double kLeastPrice = 0.02;
constexpr double kMostPrice = 0.5;
constexpr double kFullPriceAge = 300;
constexpr int kPriceHalvings = 7;

// Settings within this share of the lowest score get weight, and more while the record is young.
constexpr double kTolerance = 0.02;
constexpr double kYoungTolerance = 2.5;

// What a launch costs beyond its boot, in lead times. On top of that, a pool that does not rest
// loses up to this share of its cost: half of it at this many launches an instance and lead time.
constexpr double kLaunchPrice = 0.4;
constexpr double kRestBonus = 0.05;
constexpr double kRestChurn = 0.003;

// The doubt at birth, the age at which it has halved, and the margin that it favours as a share of
// the floor.
constexpr double kDoubt = 0.6;
constexpr double kDoubtAge = 22;
constexpr double kFirstMargin = 0.3;

float Softened(float late_jobs, float lump) {
  return late_jobs > lump ? 2 * std::sqrt(late_jobs * lump) - lump : late_jobs;
}

// About the logarithm, so that a pool that costs next to nothing and fails can afford to change.
float CostScore(float relative_cost) { return 4 * std::sqrt(std::sqrt(relative_cost)); }

float ChurnPenalty(float churn) {
  return static_cast<float>(churn * (kLaunchPrice + kRestBonus / (churn + kRestChurn)));
}

// Sums and minima in several lanes, which lets the compiler use vectors.
template <typename Combine>
float Reduce(const Column& column, float start, Combine combine) {
  std::array<float, 4> lanes = {start, start, start, start};
  for (std::size_t i = 0; i < kSettings; i += lanes.size()) {
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      lanes[lane] = combine(lanes[lane], column[i + lane]);
    }
  }
  return std::accumulate(lanes.begin(), lanes.end(), start, combine);
}

float Sum(const Column& column) { return Reduce(column, 0, std::plus()); }

// From 1 for the lowest score to 0 for those that are `tolerance` above it.
Column Weigh(const Column& fixed_scores, const Column& spent, float price, float tolerance) {
  Column weights;
  for (std::size_t i = 0; i < kSettings; ++i) weights[i] = fixed_scores[i] + price * spent[i];
  const float lowest = Reduce(weights, weights[0], [](float a, float b) { return Lower(a, b); });
  for (float& weight : weights) {
    const float nearness = Higher(0, 1 - (weight - lowest) / tolerance);
    weight = nearness * nearness * nearness * nearness;
  }
  return weights;
}

float WeightedMean(const Column& weights, const Column& values) {
  Column products;
  for (std::size_t i = 0; i < kSettings; ++i) products[i] = weights[i] * values[i];
  return Sum(products) / Sum(weights);
}

}  // namespace

Choice::Choice(double late_share) : late_share_(late_share) { Choose(1, 1); }

void Choice::Record(const Tally& tally, const Period& period) {
  age_ += period.leads;
  const double retained =
      Retained(period.seconds, kRecordMemory.count()) * Retained(period.leads, age_ + kYoungMemory);
  const double weight = Maturity(age_);
  jobs_ = ZeroIfTiny(jobs_ * retained + weight * period.jobs);

  const auto lump = static_cast<float>(std::max(1.0, kLumpShare * budget()));
  Column late_jobs;
  for (std::size_t i = 0; i < kSettings; ++i) late_jobs[i] = Softened(tally.late_jobs[i], lump);
  const auto add = [&](Column& sums, const Column& fresh) {
    const auto kept = static_cast<float>(retained);
    const auto counted = static_cast<float>(weight);
    for (std::size_t i = 0; i < kSettings; ++i) {
      sums[i] = Higher(0, sums[i] * kept + counted * fresh[i] - kNegligible);
    }
  };
  add(record_.cost, tally.cost);
  add(record_.launches, tally.launches);
  add(record_.late_jobs, late_jobs);

  const double heeded = period.unheeded ? 0 : weight;
  real_late_jobs_ = ZeroIfTiny(real_late_jobs_ * retained + heeded * period.late_jobs);
  followed_late_jobs_ =
      ZeroIfTiny(followed_late_jobs_ * retained + heeded * FollowedMean(late_jobs));
}

void Choice::Choose(double allowance, double randomness) {
  const double prior = kCalibrationPrior * budget();
  const double calibration = (real_late_jobs_ + prior) / (followed_late_jobs_ + prior);
  const auto per_late_job = static_cast<float>(calibration / budget());
  const auto per_cost = static_cast<float>(1 / (FollowedMean(record_.cost) + 1));
  Column scores = Doubts(randomness);
  Column spent;
  for (std::size_t i = 0; i < kSettings; ++i) {
    const float churn = record_.launches[i] * per_cost;
    scores[i] += CostScore(record_.cost[i] * per_cost + ChurnPenalty(churn));
    spent[i] = record_.late_jobs[i] * per_late_job;
  }

  const auto tolerance = static_cast<float>(kTolerance + kYoungTolerance / std::sqrt(age_ + 1));
  auto too_low = static_cast<float>(kLeastPrice);
  auto price =
      static_cast<float>(kMostPrice * std::sqrt(std::min(1.0, (age_ + 1) / kFullPriceAge)));
  for (int i = 0; i < kPriceHalvings; ++i) {
    const float middle = std::sqrt(too_low * price);
    const bool fits = WeightedMean(Weigh(scores, spent, middle, tolerance), spent) <= allowance;
    (fits ? price : too_low) = middle;
  }

  const Column weights = Weigh(scores, spent, price, tolerance);
  followed_ = {};
  // Kept as a heap with the lightest on top, which the next heavier one replaces.
  const auto heavier = [](const Followed& a, const Followed& b) { return a.weight > b.weight; };
  for (std::size_t i = 0; i < kSettings; ++i) {
    if (weights[i] <= followed_.front().weight) continue;
    std::pop_heap(followed_.begin(), followed_.end(), heavier);
    followed_.back() = {.setting = i, .weight = weights[i]};
    std::push_heap(followed_.begin(), followed_.end(), heavier);
  }
  double total = 0;
  for (const Followed& each : followed_) total += each.weight;
  for (Followed& each : followed_) each.weight /= total;
}

double Choice::FollowedMean(const Column& column) const {
  double mean = 0;
  for (const Followed& each : followed_) mean += each.weight * column[each.setting];
  return mean;
}

Column Choice::Doubts(double randomness) const {
  const SettingTable& settings = Settings();
  // A normal distribution leaves less than the late share beyond this many deviations.
  const auto floor = static_cast<float>(Root(-2 * std::log(late_share_)));
  const auto margin = static_cast<float>(kFirstMargin * floor);
  const auto doubt = static_cast<float>(kDoubt / (1 + Square(age_ / kDoubtAge)));
  const auto floor_weight = static_cast<float>(randomness / 2);
  Column doubts;
  for (std::size_t i = 0; i < kSettings; ++i) {
    const float off_margin = settings.margin[i] - margin;
    const float off_floor = Higher(settings.floor[i], kLowestFloor) - floor;
    doubts[i] = doubt * (off_margin * off_margin + floor_weight * off_floor * off_floor);
  }
  return doubts;
}

void Period::Add(const Sample& sample, bool heeded) {
  seconds += sample.span.count();
  leads += sample.leads();
  jobs += sample.arrivals;
  late_jobs += sample.late_jobs;
  unheeded = unheeded || !heeded;
}

void Period::Persist(Archive& archive) {
  PersistAmounts(archive, seconds, leads, jobs, late_jobs);
  archive(unheeded);
}

void Followed::Persist(Archive& archive) {
  archive(setting);
  PersistAmounts(archive, weight);
  if (!archive.Require(setting < kSettings, "a setting does not exist")) setting = 0;
}

void Choice::Persist(Archive& archive) {
  archive(record_, followed_);
  PersistAmounts(archive, age_, jobs_, real_late_jobs_, followed_late_jobs_);
}

}  // namespace bellows::internal::adaptive
