// Statistics that forget. Their clock counts lead times (see lead_time.h), so they behave the same
// at any tick rate and time scale.

#pragma once

#include <algorithm>
#include <cmath>

#include "bellows/strategy/archive.h"

namespace bellows::internal::adaptive {

constexpr double Square(double value) { return value * value; }

// The share of a memory of `memory` lead times that is left after `passed` more. Close to
// exp(-passed / memory).
constexpr double Retained(double passed, double memory) {
  return std::max(0.0, 1 - passed / (memory + passed / 2));
}

// A NaN would stay in a fading sum for good.
template <typename... Numbers>
void PersistFinite(Archive& archive, Numbers&... numbers) {
  archive(numbers...);
  archive.Require((std::isfinite(numbers) && ...), "a statistic is not finite");
}

// Starts from its first value, not from zero.
class FadingMean {
 public:
  void Add(double value, double passed, double memory) {
    const double fresh = 1 - Retained(passed, memory);
    weight_ += fresh * (1 - weight_);
    if (weight_ > 0) mean_ += fresh / weight_ * (value - mean_);
  }

  double value() const { return mean_; }

  void Persist(Archive& archive) { PersistFinite(archive, mean_, weight_); }

 private:
  double mean_ = 0;
  double weight_ = 0;
};

}  // namespace bellows::internal::adaptive
