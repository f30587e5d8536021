// Notices a demand that has stood still for unusually long. Such a load leaves nothing to forecast
// and no margin to tune, and a pool that went on trying would never rest.
//
//   it moves = demand > lowest x (1 + share) + slots, or highest > demand x (1 + share) + slots
//   still    = it has not moved for two service times and then a spell's patience (see spell.h)

#pragma once

#include <algorithm>
#include <optional>

#include "bellows/strategy/archive.h"
#include "strategy/adaptive/fading.h"
#include "strategy/adaptive/sample.h"
#include "strategy/adaptive/spell.h"

namespace bellows::internal::adaptive {

class Stillness {
 public:
  void Note(const Sample& sample) {
    // A backlog that stands still is callers who would all be at work if there were room.
    const double demand = std::max(sample.demand, sample.mean_demand) + sample.backlog;
    const bool rises = demand > lowest_ * (1 + kShare) + kSlots;
    const bool falls = highest_ > demand * (1 + kShare) + kSlots;
    if (rises) spell_.EndsInRise();
    if (falls) spell_.Ends();
    if (rises || falls) {
      services_ = seconds_ = 0;
      lowest_ = highest_ = demand;
      return;
    }
    // An empty pool is not still but in a lull; see level.h.
    if (lowest_ > kSlots) {
      services_ += sample.span / sample.service_time;
      seconds_ += sample.span.count();
    }
    // That the same jobs are still running says nothing of those to come.
    if (services_ >= 2) spell_.GoesOn(sample.leads());
    lowest_ = std::min(lowest_, demand);
    highest_ = std::max(highest_, demand);
  }

  // The highest demand since it stood still; unset if it moves.
  std::optional<double> demand() const {
    return spell_.lasting() ? std::optional(highest_) : std::nullopt;
  }

  // A rhythm that would have shown twice by now has stopped.
  bool Outlasts(Seconds period) const { return spell_.lasting() && Seconds(seconds_) > 2 * period; }

  void Persist(Archive& archive) {
    archive(spell_);
    PersistAmounts(archive, services_, seconds_, lowest_, highest_);
  }

 private:
  // It may move by this share plus this many slots.
  static constexpr double kShare = 0.05;
  static constexpr double kSlots = 0.05;

  Spell spell_;
  // Since the demand last moved: the time in service times and in seconds, and its range.
  double services_ = 0;
  double seconds_ = 0;
  double lowest_ = 0;
  double highest_ = 0;
};

}  // namespace bellows::internal::adaptive
