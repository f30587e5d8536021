// Times spells of some condition, such as a lull, and tells when one has gone on for so much longer
// than those before it that it is no longer expected to end:
//
//   patience = some lead times + 2 x the longest spell that ended in a rise of the load

#pragma once

#include <algorithm>

#include "bellows/strategy/archive.h"
#include "strategy/adaptive/fading.h"

namespace bellows::internal::adaptive {

// In lead times.
inline constexpr double kLeastPatience = 7;

class Spell {
 public:
  void GoesOn(double leads) {
    length_ += leads;
    longest_ = ZeroIfTiny(longest_ * Retained(leads, kLongMemory));
  }
  void Ends() { length_ = 0; }
  // One very long spell is no habit, so patience grows by steps.
  void EndsInRise() {
    longest_ = std::max(longest_, std::min(length_, 2 * patience()));
    Ends();
  }

  double patience() const { return kLeastPatience + 2 * longest_; }
  bool lasting() const { return length_ > patience(); }

  void Persist(Archive& archive) { PersistAmounts(archive, length_, longest_); }

 private:
  double length_ = 0;
  double longest_ = 0;
};

}  // namespace bellows::internal::adaptive
