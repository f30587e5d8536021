#include <chrono>
#include <string>

#include "bellows/strategy/adaptive.h"
#include "bellows/strategy/backlog.h"
#include "bellows/strategy/burst.h"
#include "bellows/strategy/watermark.h"
#include "config/keys/built_in.h"

namespace bellows::internal {
namespace {

StrategyPtr DeclareFixed(Keys& keys) {
  int instances = 0;
  keys.Declare("instances", instances, "The size.", kPoolSizeRange);
  keys.Require("instances");
  return Fixed(instances);
}

StrategyPtr DeclareBacklog(Keys& keys) {
  BacklogOptions options;
  keys.Declare("backlog_timeout", options.backlog_timeout,
               "How long a backlog lasts before the first step up.");
  keys.Declare("sustained_timeout", options.sustained_timeout,
               "The time between steps while it lasts.");
  keys.Declare("quiet_timeout", options.quiet_timeout,
               "How long a backlog must be gone before its timer and ramp start over.");
  keys.Declare("idle_timeout", options.idle_timeout, "How long an instance idles before it goes.");
  keys.Declare("cooldown", options.cooldown, "The time between steps down.");
  keys.Declare("max_shrink_instances", options.max_shrink_instances,
               "The most that one step down takes; none is all that are idle.", kFromOneRange);
  return Backlog(options);
}

StrategyPtr DeclareWatermark(Keys& keys) {
  using Resource = WatermarkOptions::Resource;
  WatermarkOptions options;
  keys.Declare("signal", options.signal,
               "How full an instance is, as a share. Empty is the share of slots that is busy.");
  keys.DeclareChoice("resource", options.resource, "What the signal measures.",
                     {{"memory", Resource::kMemory}, {"cpu", Resource::kCpu}});
  keys.DeclareChoice("layout", options.layout, "How the data is spread over the instances.",
                     {{"distributed", DataLayout::kDistributed},
                      {"replicated", DataLayout::kReplicated},
                      {"local", DataLayout::kLocal},
                      {"invalidated", DataLayout::kInvalidated}});
  keys.Declare("high", options.high, "Grows if any instance is above this.", kShareRange);
  keys.Declare("low", options.low, "Shrinks if all are below this.", kShareRange);
  keys.Declare("settle_time", options.settle_time,
               "The wait after the pool was last seen changing or unsettled.");
  return Watermark(options);
}

StrategyPtr DeclareBurst(Keys& keys) {
  using namespace std::chrono_literals;
  constexpr KeyRange kAboveOne{.least = 1, .above_least = true};
  BurstOptions options;
  keys.Declare("signal", options.signal,
               "The load on the whole pool. Empty is busy slots plus queued jobs.");
  keys.Declare("target", options.target,
               "The load that one instance should carry; none is `utilization` of its slots.",
               {.least = 0.01});
  keys.Declare("utilization", options.utilization, "The share of slots to keep in use.",
               {.least = 0.01});
  keys.Declare("stable_window", options.stable_window, "The slow window, in whole seconds.",
               {.least = 6s, .most = 1h});
  keys.Declare("panic_window", options.panic_window,
               "The fast window, in whole seconds; none is a tenth of the slow one.",
               {.least = 1s, .most = 1h});
  keys.Declare("panic_threshold", options.panic_threshold,
               "Panic starts when the fast window needs this many times the ready instances.",
               {.least = 1.1, .most = 10});
  keys.Declare("max_grow_rate", options.max_grow_rate,
               "The factor by which the pool may grow in two seconds.", kAboveOne);
  keys.Declare("max_shrink_rate", options.max_shrink_rate,
               "The factor by which it may shrink in two seconds.", kAboveOne);
  keys.Declare("shrink_delay", options.shrink_delay, "How long a higher answer is remembered.",
               {.most = 24h});
  keys.Declare("activation_instances", options.activation_instances,
               "The fewest instances while there is any load.", kFromOneRange);
  return Burst(options);
}

StrategyPtr DeclareAdaptive(Keys& keys) {
  AdaptiveOptions options;
  keys.Declare("objective.wait", options.objective.wait,
               "A job is late if it waits longer than this.");
  keys.Declare("objective.late_share", options.objective.late_share,
               "The share of jobs that may be late.", kShareRange);
  keys.Declare("boot_time", options.boot_time,
               "From a launch until the instance takes work; none learns it from launches.");
  std::string time_zone(options.time_zone);
  DeclareTimeZone(keys, time_zone, "The zone whose clocks the load's daily rhythm follows.");
  options.time_zone = time_zone;
  return Adaptive(options);
}

}  // namespace

std::vector<StrategyRegistry::Entry> BuiltInStrategies() {
  return {
      {"fixed", "Always the same size.", DeclareFixed},
      {"backlog", "Grows on a lasting backlog, and gives back what is idle.", DeclareBacklog},
      {"schedule", "Sizes by the time of day and week.", DeclareSchedule},
      {"target", "Keeps metrics at their targets.", DeclareTarget},
      {"watermark", "One step at a time, for a pool that holds data.", DeclareWatermark},
      {"burst", "Follows the mean load, and jumps on a burst.", DeclareBurst},
      {"adaptive", "Finds a cheap way to keep to a wait objective.", DeclareAdaptive},
  };
}

}  // namespace bellows::internal
