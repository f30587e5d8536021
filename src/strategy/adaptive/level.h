// The usual level of the need, its peak, and whether the load has gone away. All in roots of slots.
//
// The mean and the deviation are over jobs, not over time, so they describe the busy spells of a
// load that comes and goes. A lull is a spell below half of the mean over time. Once one has
// outlasted those before it, the load counts as gone: only the latest peak still counts, and the
// usual level is soon learnt afresh.

#pragma once

#include <algorithm>

#include "bellows/strategy/archive.h"
#include "strategy/adaptive/fading.h"
#include "strategy/adaptive/sample.h"
#include "strategy/adaptive/spell.h"

namespace bellows::internal::adaptive {

class Level {
 public:
  // Fading sums over jobs, of the root of the need that they met.
  struct Sums {
    double jobs = 0;
    double roots = 0;
    double squares = 0;
  };

  Level() = default;
  Level(const Sums& sums, double peak) : sums_(sums), peak_(peak) {}

  void Note(const Sample& sample, double root_of_need) {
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

  double mean() const { return sums_.roots / std::max(sums_.jobs, 1.0); }
  double deviation() const {
    return Root(sums_.squares / std::max(sums_.jobs, 1.0) - Square(mean()));
  }
  double peak() const { return gone() ? latest_peak_ : peak_; }
  bool gone() const { return lull_.lasting(); }

  void Persist(Archive& archive) {
    archive(over_time_, lull_);
    PersistAmounts(archive, sums_.jobs, sums_.roots, sums_.squares, peak_, latest_peak_);
  }

 private:
  // In lead times.
  static constexpr double kLevelMemory = 500;

  Sums sums_;
  FadingMean over_time_;
  double peak_ = 0;
  double latest_peak_ = 0;
  Spell lull_;
};

}  // namespace bellows::internal::adaptive
