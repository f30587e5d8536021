#include "strategy/adaptive/rhythm.h"

#include <algorithm>
#include <cmath>

#include "bellows/model/count.h"
#include "strategy/adaptive/fading.h"

namespace bellows::internal::adaptive {

Rhythm::Rhythm(Seconds period, Seconds bin_width, double periods_remembered)
    : period_(period),
      bin_width_(bin_width),
      periods_remembered_(periods_remembered),
      bins_(static_cast<std::size_t>(period / bin_width)) {}

std::size_t Rhythm::BinAt(Seconds time) const {
  const Seconds into_period = time - period_ * std::floor(time / period_);
  return static_cast<std::size_t>(FloorToCount(into_period / bin_width_)) % bins_.size();
}

void Rhythm::Learn(Seconds time, Seconds span, double error) {
  const std::size_t bin = BinAt(time);
  if (open_ == bin) {
    worst_ = std::max(worst_, error);
    return;
  }
  if (open_) {
    // A long step passes over bins, for which its forecast stood too. A jump of the clock does not.
    const auto in_one_step = static_cast<std::size_t>(CeilToCount(span / bin_width_));
    const std::size_t passed = std::min((bin + bins_.size() - *open_) % bins_.size(), in_one_step);
    const double lessons = periods_remembered_ * static_cast<double>(bins_.size());
    const auto worst = static_cast<float>(worst_);
    for (std::size_t i = 0; i < passed; ++i) {
      bins_[(*open_ + i) % bins_.size()].Add(worst,
                                             static_cast<float>(1 - 1 / periods_remembered_));
      all_.Add(worst, static_cast<float>(1 - 1 / lessons));
    }
  }
  open_ = bin;
  worst_ = error;
}

Rhythm::Reading Rhythm::Read(Seconds time) const {
  const Bin& bin = bins_[BinAt(time)];
  const double trust = bin.weight / (bin.weight + 1);
  return {.bias = trust * (bin.mean - all_.mean),
          .risk = trust * (Root(bin.upward_square) - Root(all_.upward_square))};
}

void Rhythm::Bin::Add(float error, float retained) {
  weight = weight * retained + 1;
  const float upward = std::max(error, 0.0F);
  mean = static_cast<float>(ZeroIfTiny(mean + (error - mean) / weight));
  upward_square =
      static_cast<float>(ZeroIfTiny(upward_square + (upward * upward - upward_square) / weight));
}

void Rhythm::Bin::Persist(Archive& archive) {
  for (float* number : {&weight, &mean, &upward_square}) PersistFloats(archive, {number, 1});
  archive.Require(weight >= 0, "a weight is negative");
}

void Rhythm::Persist(Archive& archive) {
  for (Bin& bin : bins_) archive(bin);
  archive(all_, open_);
  PersistFinite(archive, worst_);
  if (!archive.Require(open_.value_or(0) < bins_.size(), "a bin does not exist")) open_.reset();
}

}  // namespace bellows::internal::adaptive
