// Statistics that forget. Their clock counts lead times (see lead_time.h), so they behave the same
// at any tick rate and time scale.

#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>

#include "bellows/strategy/archive.h"

namespace bellows::internal::adaptive {

constexpr double Square(double value) { return value * value; }
inline double Root(double value) { return std::sqrt(std::max(0.0, value)); }

// What fades for long would end as a denormal number, on which arithmetic is very slow.
inline double ZeroIfTiny(double value) { return std::abs(value) < 1e-12 ? 0 : value; }

// In lead times: for what should hardly be forgotten.
inline constexpr double kLongMemory = 5000;

// The share of a memory of `memory` lead times that is left after `passed` more. Close to
// exp(-passed / memory).
constexpr double Retained(double passed, double memory) {
  return std::max(0.0, 1 - passed / (memory + passed / 2));
}

// A peak after `passed` more lead times: it jumps up to `value`, or sinks towards it.
inline double FadedPeak(double peak, double value, double passed, double memory) {
  return value + ZeroIfTiny(std::max(0.0, peak - value) * Retained(passed, memory));
}

// A NaN would stay in a fading sum for good.
template <typename... Numbers>
void PersistFinite(Archive& archive, Numbers&... numbers) {
  archive(numbers...);
  archive.Require((std::isfinite(numbers) && ...), "a statistic is not finite");
}

// For counts, sums and times, which cannot be negative either.
template <typename... Numbers>
void PersistAmounts(Archive& archive, Numbers&... numbers) {
  PersistFinite(archive, numbers...);
  archive.Require(((numbers >= 0) && ...), "an amount is negative");
}

// As their bits, which take half the room of the doubles that Archive would make of them.
inline void PersistFloats(Archive& archive, std::span<float> numbers) {
  for (float& number : numbers) {
    auto bits = std::bit_cast<std::int32_t>(number);
    archive(bits);
    const auto restored = std::bit_cast<float>(bits);
    if (archive.Require(std::isfinite(restored), "a statistic is not finite")) number = restored;
  }
}

// Starts from its first value, not from zero.
class FadingMean {
 public:
  void Add(double value, double passed, double memory) {
    const double fresh = 1 - Retained(passed, memory);
    weight_ += fresh * (1 - weight_);
    if (weight_ > 0) mean_ = ZeroIfTiny(mean_ + fresh / weight_ * (value - mean_));
  }

  double value() const { return mean_; }

  void Persist(Archive& archive) { PersistFinite(archive, mean_, weight_); }

 private:
  double mean_ = 0;
  double weight_ = 0;
};

}  // namespace bellows::internal::adaptive
