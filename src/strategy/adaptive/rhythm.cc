#include "strategy/adaptive/rhythm.h"

#include <algorithm>
#include <cmath>

#include "bellows/model/count.h"
#include "strategy/adaptive/fading.h"

namespace bellows::internal::adaptive {
namespace {

// An error counts up to this many roots of slots, plus this many times those seen there before.
constexpr double kFirstSurprise = 2;
constexpr double kSurpriseGrowth = 3;
constexpr double kSureErrors = 1.5;

}  // namespace

Rhythm::Rhythm(Seconds period, Seconds bin_width, double periods_remembered)
    : period_(period),
      bin_width_(bin_width),
      periods_remembered_(periods_remembered),
      bins_(static_cast<std::size_t>(period / bin_width)) {}

std::size_t Rhythm::BinAt(Seconds time) const {
  const Seconds into_period = time - period_ * std::floor(time / period_);
  return static_cast<std::size_t>(FloorToCount(into_period / bin_width_)) % bins_.size();
}

void Rhythm::Learn(Seconds time, Seconds span, const Lesson& lesson) {
  const std::size_t bin = BinAt(time);
  if (open_ == bin) {
    if (lesson.error > worst_.error) worst_ = lesson;
    return;
  }
  if (open_) {
    // A long step passes over bins, for which its forecast stood too. A jump of the clock does not.
    const auto in_one_step = static_cast<std::size_t>(CeilToCount(span / bin_width_));
    const std::size_t passed = std::min((bin + bins_.size() - *open_) % bins_.size(), in_one_step);
    const double lessons = periods_remembered_ * static_cast<double>(bins_.size());
    for (std::size_t i = 0; i < passed; ++i) {
      Bin& closed = bins_[(*open_ + i) % bins_.size()];
      // One event is no rhythm, however large. One that comes again soon counts in full.
      const double most = kFirstSurprise + kSurpriseGrowth * Root(std::max(closed.upward_square,
                                                                           all_.upward_square));
      const Lesson believed = {std::clamp(worst_.error, -most, most), worst_.outcome};
      closed.Add(believed, 1 - 1 / periods_remembered_);
      all_.Add(believed, 1 - 1 / lessons);
    }
  }
  open_ = bin;
  worst_ = lesson;
}

Rhythm::Reading Rhythm::Read(Seconds time) const {
  const Bin& bin = bins_[BinAt(time)];
  const double trust = bin.weight / (bin.weight + 1);
  const double bias = bin.mean - all_.mean;
  const double scatter = Root(bin.upward_square - Square(bin.mean));
  const double noise = scatter + Root(all_.upward_square);
  // It stands out from its own scatter, and would hardly have come about by chance.
  const bool sure = bias > noise && bias * Root(bin.weight - 1) > kSureErrors * noise;
  return {.bias = trust * bias,
          .risk = trust * (Root(bin.upward_square) - Root(all_.upward_square)),
          .sure_bias = sure ? bias : 0,
          .outcome = bin.outcome};
}

void Rhythm::Bin::Add(const Lesson& lesson, double retained) {
  weight = static_cast<float>(weight * retained + 1);
  const auto average = [this](float& mean_so_far, double value) {
    mean_so_far = static_cast<float>(ZeroIfTiny(mean_so_far + (value - mean_so_far) / weight));
  };
  average(mean, lesson.error);
  average(upward_square, Square(std::max(lesson.error, 0.0)));
  average(outcome, lesson.outcome);
}

void Rhythm::Bin::Persist(Archive& archive) {
  for (float* number : {&weight, &mean, &upward_square, &outcome})
    PersistFloats(archive, {number, 1});
  archive.Require(weight >= 0, "a weight is negative");
}

void Rhythm::Persist(Archive& archive) {
  for (Bin& bin : bins_) archive(bin);
  archive(all_, open_);
  PersistFinite(archive, worst_.error, worst_.outcome);
  if (!archive.Require(open_.value_or(0) < bins_.size(), "a bin does not exist")) open_.reset();
}

}  // namespace bellows::internal::adaptive
