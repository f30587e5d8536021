// The usual level of the need, its peak, and whether the load has gone away. All in roots of slots.
//
// The mean and the deviation are over jobs, not over time, so they describe the busy spells of a
// load that comes and goes. A lull is a spell below half of the mean over time. Once one has
// outlasted those before it, the load counts as gone: only the latest peak still counts, and the
// usual level is soon learnt afresh.

#pragma once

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

  void Note(const Sample& sample, double root_of_need);

  double mean() const;
  double deviation() const;
  double peak() const { return gone() ? latest_peak_ : peak_; }
  bool gone() const { return lull_.lasting(); }

  void Persist(Archive& archive);

 private:
  Sums sums_;
  FadingMean over_time_;
  double peak_ = 0;
  double latest_peak_ = 0;
  Spell lull_;
};

}  // namespace bellows::internal::adaptive
