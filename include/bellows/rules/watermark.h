// One step for a pool that holds data: up if any instance is above the high mark, down if all are
// below the low mark.
//
//   DecideWatermark({}, {.current_instances = 3, .fullest = 0.75}).instances == 4
//
// It never steps while the pool is unsettled, and never down unless every instance and the data
// floor were read and the rest would stay within the high mark. Levels are rounded down to whole
// percents. Threads: pure functions.

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "bellows/model/count.h"
#include "bellows/model/reason.h"

namespace bellows {

// Shares of an instance's capacity.
struct Watermarks {
  double high = 0.7;
  double low = 0.3;
};

struct WatermarkInput {
  int current_instances = 0;
  // The highest level among the instances that could be read.
  std::optional<double> fullest{};
  bool all_read = true;
  // Unset: unreadable.
  std::optional<int> data_floor_instances{};
  bool unsettled = false;
};

struct WatermarkStep {
  int instances = 0;
  // Where further steps down would end if the data spread evenly; to grow, one more instance.
  int wanted_instances = 0;
  // kHighMark, kLowMark, kSteady or kMissingData.
  Reason reason = Reason::kSteady;
  Guard held_by = Guard::kNone;
};

inline WatermarkStep DecideWatermark(const Watermarks& marks, const WatermarkInput& in) {
  const int current = std::max(in.current_instances, 0);
  if (!in.fullest || !std::isfinite(*in.fullest)) return {current, current, Reason::kMissingData};
  // Keeps 0.29, which is a little less in binary, at 29%.
  constexpr double kSlack = 1e-9;
  const double level = std::floor(*in.fullest * 100 + kSlack) / 100;

  if (level > marks.high + kSlack) {
    const int more = internal::ToCount(std::int64_t{current} + 1);
    if (in.unsettled) return {current, more, Reason::kHighMark, Guard::kUnsettled};
    return {more, more, Reason::kHighMark};
  }
  if (!in.all_read) return {current, current, Reason::kMissingData};

  // Steps down end once the level reaches the low mark, or before it would pass the high one:
  //   fewest = max(1, floor(total / low), ceil(total / high))
  const double total = *in.fullest * current;
  const int fewest = std::max({1, internal::FloorToCount(total / std::max(marks.low, kSlack)),
                               internal::CeilToCount(total / std::max(marks.high, kSlack))});
  if (level >= marks.low - kSlack || fewest >= current) return {current, current};
  if (in.unsettled) return {current, fewest, Reason::kLowMark, Guard::kUnsettled};
  if (in.data_floor_instances.value_or(current) >= current) {
    return {current, fewest, Reason::kLowMark, Guard::kDataFloor};
  }
  return {current - 1, fewest, Reason::kLowMark,
          fewest < current - 1 ? Guard::kRamp : Guard::kNone};
}

}  // namespace bellows
