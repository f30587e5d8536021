// An instance that drains a job is paid for all that time, but takes no work. So the pool does not
// shrink below its busy instances, and waits for one to fall idle.
//
// A host that spreads jobs evenly never leaves one idle, so the wait has an end.

#pragma once

#include "bellows/strategy/archive.h"
#include "strategy/adaptive/fading.h"
#include "strategy/adaptive/sample.h"

namespace bellows::internal::adaptive {

// In service times.
inline constexpr double kDrainPatience = 5;

class DrainGuard {
 public:
  // `too_large` is whether the pool has more instances than it would keep.
  void Note(const Sample& sample, bool too_large) {
    waited_ = too_large ? waited_ + sample.span / sample.service_time : 0;
  }

  bool keeps_busy_instances() const { return waited_ < kDrainPatience; }

  void Persist(Archive& archive) { PersistAmounts(archive, waited_); }

 private:
  // In service times.
  double waited_ = 0;
};

}  // namespace bellows::internal::adaptive
