// One careful step at a time for a pool that holds data: up if any instance is above the high mark,
// down if all are below the low mark. The rule is in rules/watermark.h.
//
// It waits for the pool to settle after each change, keeps at least one instance, and shrinks only
// if it can read every instance. Unless the data is replicated or local, it also needs
// Snapshot::data_floor_instances to shrink; rules/data_floor.h computes that.
// Threads: see strategy.h.

#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "bellows/model/time.h"
#include "bellows/rules/data_floor.h"
#include "bellows/strategy/strategy.h"

namespace bellows {

struct WatermarkOptions {
  enum class Resource : std::uint8_t { kMemory, kCpu };

  // How full an instance is, as a share. It is read on each instance or, if none has it, on the
  // pool, as the level of the fullest. Empty: the share of the ready slots that is busy.
  std::string signal = "memory";
  // What the signal measures. Replicated data cannot be scaled on memory.
  Resource resource = Resource::kMemory;
  DataLayout layout = DataLayout::kDistributed;
  // Further apart moves data less often, but leaves more room unused.
  double high = 0.7;
  double low = 0.3;
  // The wait after the pool was last seen changing or unsettled, for its signals to catch up.
  Duration settle_time = std::chrono::minutes(1);
};

StrategyPtr Watermark(WatermarkOptions options = {});

}  // namespace bellows
