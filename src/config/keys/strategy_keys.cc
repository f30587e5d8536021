#include <string>

#include "config/keys/built_in.h"

namespace bellows::internal {
namespace {

StrategyPtr DeclareFixed(Keys& keys) {
  const auto options = ReadOptions<FixedOptions>(keys);
  keys.Require("instances");
  return Fixed(options.instances);
}

StrategyPtr DeclareAdaptive(Keys& keys) {
  auto options = ReadOptions<AdaptiveOptions>(keys);
  std::string time_zone(options.time_zone.view());
  DeclareTimeZone(keys, time_zone, "The zone whose clocks the load's daily rhythm follows.");
  options.time_zone = time_zone;
  return Adaptive(options);
}

}  // namespace

std::vector<StrategyRegistry::Entry> BuiltInStrategies() {
  return {
      {"fixed", "Always the same size.", DeclareFixed},
      {"backlog", "Grows on a lasting backlog, and gives back what is idle.",
       [](Keys& keys) { return Backlog(ReadOptions<BacklogOptions>(keys)); }},
      {"schedule", "Sizes by the time of day and week.", DeclareSchedule},
      {"target", "Keeps metrics at their targets.", DeclareTarget},
      {"watermark", "One step at a time, for a pool that holds data.",
       [](Keys& keys) { return Watermark(ReadOptions<WatermarkOptions>(keys)); }},
      {"burst", "Follows the mean load, and jumps on a burst.",
       [](Keys& keys) { return Burst(ReadOptions<BurstOptions>(keys)); }},
      {"adaptive", "Finds a cheap way to keep to a wait objective.", DeclareAdaptive},
  };
}

}  // namespace bellows::internal
