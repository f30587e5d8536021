// Averages of the load over several spans, and two things that follow from them directly.
//
// The need is the fewest slots with which a job arriving now would start in time. With demand x,
// service time S and allowed wait W, it is the highest over look-backs t of
//
//   (S x + t mean(x over t)) / (S + W + t)
//
// The surge is the part of a jump in arrivals that chance does not explain, as the slots that it
// will fill within a lead time. Arrivals show a jump sooner than demand does.

#pragma once

#include <array>
#include <cstddef>

#include "bellows/strategy/archive.h"
#include "strategy/adaptive/fading.h"
#include "strategy/adaptive/sample.h"

namespace bellows::internal::adaptive {

class Trend {
 public:
  // In order of memory.
  enum Window : std::size_t { kInstant, kBrief, kShort, kMedium, kLong, kLongRun, kWindows };
  using Means = std::array<FadingMean, kWindows>;

  Trend() = default;
  explicit Trend(const Means& demand) : demand_(demand) {}

  void Note(const Sample& sample);

  // All in slots, as of `sample`, which was the last one noted.
  double demand(Window window) const { return demand_[window].value(); }
  // The demand that the arrivals make for, over kInstant, kBrief or kShort.
  double Arriving(Window window, const Sample& sample) const;
  double Need(const Sample& sample) const;
  // The need of the demand that has lasted and is still there, which no wait can put off.
  double Lasting(const Sample& sample) const;
  // The demand a lead time from now, if jobs kept arriving at their fastest and none ended.
  double Reachable(const Sample& sample) const;
  double Surge(const Sample& sample) const;

  void Persist(Archive& archive) { archive(demand_, arrival_rate_, usual_jump_); }

 private:
  double Jump(const Sample& sample) const;

  Means demand_{};
  std::array<FadingMean, kShort + 1> arrival_rate_{};
  FadingMean usual_jump_;
};

}  // namespace bellows::internal::adaptive
