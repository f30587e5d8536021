// The fewest instances with which a pool keeps its data, for Snapshot::data_floor_instances.
//
//   DataFloor({.members = 5, .owners = 2}) == 4
//
// With k copies of each entry, k - 1 members may leave at once, so the floor moves down as the pool
// does. It does not prove that the data fits on those that remain. Threads: pure functions.

#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>

#include "bellows/model/count.h"

namespace bellows {

enum class DataLayout : std::uint8_t {
  kDistributed,  // Each entry is on a few members.
  kReplicated,   // Each entry is on every member.
  kLocal,        // Members keep their own entries, which nobody misses.
  kInvalidated,  // Members keep their own entries, and none may leave.
};

enum class WhenFull : std::uint8_t { kUnbounded, kEvict, kRefuse };

// One cache or table, as one member sees it.
struct DataSet {
  DataLayout layout = DataLayout::kDistributed;
  int members = 1;
  // The copies of each entry.
  int owners = 1;
  WhenFull when_full = WhenFull::kUnbounded;
  // What this member holds and what it can hold, in any one unit.
  std::int64_t size = 0;
  std::int64_t capacity = 0;
};

constexpr int DataFloor(const DataSet& data) {
  const int members = std::max(data.members, 1);
  if (data.layout == DataLayout::kInvalidated) return members;
  if (data.layout != DataLayout::kDistributed) return 1;
  const int owners = std::max(data.owners, 1);
  const int for_copies = std::max(members - owners + 1, 1);
  if (data.when_full == WhenFull::kUnbounded) return for_copies;
  // A bound that is not known lets nobody go.
  if (data.capacity <= 0) return members;
  constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();
  const int copies = data.when_full == WhenFull::kEvict ? owners : 1;
  const std::int64_t size = internal::NonNegative(data.size);
  if (size > kMost / copies) return internal::kMaxCount;
  return std::max(for_copies, internal::ToCount(internal::CeilDiv(size * copies, data.capacity)));
}

// The highest floor over every data set on every member.
constexpr int DataFloor(std::span<const DataSet> data) {
  int floor = 1;
  for (const DataSet& each : data) floor = std::max(floor, DataFloor(each));
  return floor;
}

}  // namespace bellows
