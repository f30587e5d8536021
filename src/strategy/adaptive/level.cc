#include "strategy/adaptive/level.h"

#include <algorithm>

namespace bellows::internal::adaptive {
namespace {

// In lead times.
constexpr double kLevelMemory = 500;

}  // namespace

void Level::Note(const Sample& sample, double root_of_need) {
  const double leads = sample.leads();
  over_time_.Add(root_of_need, leads, kLevelMemory);
  if (root_of_need < over_time_.value() / 2 || (root_of_need == 0 && gone())) {
    lull_.GoesOn(leads);
  } else if (gone() && root_of_need <= latest_peak_) {
    // The load has not come back: the mean has come down to it.
    peak_ = latest_peak_;
    lull_.Ends();
  } else {
    lull_.EndsInRise();
  }
  peak_ = FadedPeak(peak_, root_of_need, leads, kLongMemory);
  latest_peak_ = FadedPeak(latest_peak_, root_of_need, leads, lull_.patience() / 3);

  // Only other jobs displace the usual level, so it is still there when a pause ends.
  const double jobs = sample.arrivals;
  const double retained = Retained(leads, gone() && jobs > 0 ? lull_.patience() : kLevelMemory);
  sums_ = {.jobs = ZeroIfTiny(sums_.jobs * retained + jobs),
           .roots = ZeroIfTiny(sums_.roots * retained + jobs * root_of_need),
           .squares = ZeroIfTiny(sums_.squares * retained + jobs * Square(root_of_need))};
}

double Level::mean() const { return sums_.roots / std::max(sums_.jobs, 1.0); }

double Level::deviation() const {
  return Root(sums_.squares / std::max(sums_.jobs, 1.0) - Square(mean()));
}

void Level::Persist(Archive& archive) {
  archive(over_time_, lull_);
  PersistAmounts(archive, sums_.jobs, sums_.roots, sums_.squares, peak_, latest_peak_);
}

}  // namespace bellows::internal::adaptive
