// Moves a size only as far as every recent wish agrees:
//
//   size = current, clamped to [lowest wish in the grow window, highest in the shrink window]
//
// Not API. Threads: one at a time.

#pragma once

#include <algorithm>

#include "bellows/model/time.h"
#include "bellows/rules/sliding_peak.h"

namespace bellows::internal {

class WishHistory {
 public:
  struct Range {
    int lowest = 0;
    int highest = 0;
  };

  void Note(Time now, int wish) {
    lowest_.Note(now, wish);
    highest_.Note(now, wish);
  }

  // Notes `wish`, and returns the range of it and those younger than each window.
  Range Advance(Time now, int wish, Duration grow_window, Duration shrink_window) {
    lowest_.Expire(now, grow_window);
    highest_.Expire(now, shrink_window);
    const Range range = {.lowest = std::min(wish, lowest_.peak().value_or(wish)),
                         .highest = std::max(wish, highest_.peak().value_or(wish))};
    Note(now, wish);
    return range;
  }

  template <typename Archive>
  void Persist(Archive& archive) {
    archive(lowest_, highest_);
  }

 private:
  SlidingTrough<int> lowest_;
  SlidingPeak<int> highest_;
};

}  // namespace bellows::internal
