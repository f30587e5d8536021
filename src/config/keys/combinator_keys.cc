#include <array>
#include <limits>
#include <utility>

#include "bellows/strategy/combinators.h"
#include "config/keys/built_in.h"

namespace bellows::internal {
namespace {

StrategyPtr DeclareSpare(Keys& keys, StrategyPtr inner) {
  SpareOptions options;
  keys.Declare("instances", options.instances, "The headroom.", kPoolSizeRange);
  keys.Declare("share", options.share, "The headroom as a share of the busy instances, if larger.");
  return Spare(std::move(inner), options);
}

StrategyPtr DeclareAligned(Keys& keys, StrategyPtr inner) {
  AlignedOptions options;
  keys.Declare("units", options.units, "The partitions or shards that the instances share.",
               kFromOneRange);
  keys.Require("units");
  keys.DeclareChoice("mode", options.mode,
                     "The first is the best; the others answer as Flink does.",
                     {{"optimal", AlignmentMode::kOptimal},
                      {"divisor_or_shrink", AlignmentMode::kDivisorOrShrink},
                      {"divisor_or_block", AlignmentMode::kDivisorOrBlock},
                      {"lighter_or_block", AlignmentMode::kLighterOrBlock},
                      {"lighter_or_keep", AlignmentMode::kLighterOrKeep},
                      {"divisor_or_keep", AlignmentMode::kDivisorOrKeep},
                      {"off", AlignmentMode::kOff}});
  return Aligned(std::move(inner), options);
}

StrategyPtr DeclareStabilize(Keys& keys, StrategyPtr inner) {
  StabilizeOptions options;
  keys.Declare("grow_window", options.grow_window, "How long a wish to grow must last.");
  keys.Declare("shrink_window", options.shrink_window, "How long a wish to shrink must last.");
  return Stabilize(std::move(inner), options);
}

StrategyPtr DeclareScaleToZero(Keys& keys, StrategyPtr inner) {
  ScaleToZeroOptions options;
  keys.Declare("idle_timeout", options.idle_timeout,
               "The pool sleeps once no trigger has been active for this long.");
  keys.Declare("active_instances", options.active_instances, "The fewest instances while awake.",
               {.least = 1, .most = kMaxPoolInstances});
  keys.Declare("idle_instances", options.idle_instances, "The size while asleep.", kPoolSizeRange);
  keys.DeclareGroups("trigger", [&](std::string_view /*name*/, Keys& group) {
    ActivationTrigger& trigger = options.triggers.emplace_back();
    group.Declare("signal", trigger.signal,
                  "A signal of the pool. Empty, like having no trigger, is the jobs in its load.");
    group.Declare("threshold", trigger.threshold, "The trigger is active above this.",
                  {.least = -std::numeric_limits<double>::infinity()});
  });
  return ScaleToZero(std::move(inner), std::move(options));
}

StrategyPtr DeclareRateLimit(Keys& keys, StrategyPtr inner) {
  RateLimitOptions options;
  keys.Declare("grow_instances", options.grow_instances, "The most to add in a period.");
  keys.Declare("grow_share", options.grow_share,
               "The same as a share of the size. With both, the larger applies.");
  keys.Declare("shrink_instances", options.shrink_instances, "The most to take away in a period.");
  keys.Declare("shrink_share", options.shrink_share,
               "The same as a share of the size. With both, the larger applies.", kShareRange);
  keys.Declare("period", options.period, "The length of a period.", kPositiveRange);
  return RateLimit(std::move(inner), options);
}

constexpr std::array<CombinatorEntry, 5> kCombinatorEntries = {{
    {"spare", "Keeps headroom above the busy instances.", DeclareSpare},
    {"aligned", "Moves each size to one that suits a number of partitions.", DeclareAligned},
    {"stabilize", "Moves only as far as all proposals within a window agree.", DeclareStabilize},
    {"scale_to_zero", "Puts an inactive pool to sleep, and wakes it.", DeclareScaleToZero},
    {"rate_limit", "Limits how far the pool moves in a period.", DeclareRateLimit},
}};

}  // namespace

std::span<const CombinatorEntry> BuiltInCombinators() { return kCombinatorEntries; }

}  // namespace bellows::internal
