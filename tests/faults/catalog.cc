#include "faults/catalog.h"

#include <vector>

#include "bellows/strategy/adaptive.h"
#include "bellows/strategy/backlog.h"
#include "bellows/strategy/burst.h"
#include "bellows/strategy/combinators.h"
#include "bellows/strategy/schedule.h"
#include "bellows/strategy/target.h"
#include "bellows/strategy/watermark.h"

namespace bellows::faults {
namespace {

using namespace std::chrono_literals;

StrategyPtr EagerBacklog() {
  return Backlog(
      {.backlog_timeout = 0s, .sustained_timeout = 0s, .idle_timeout = 20s, .cooldown = 0s});
}

// It shrinks at once, and so drains busy instances.
StrategyPtr EagerTarget() {
  ScalingBehavior behavior;
  behavior.shrink.window = 0s;
  return Target({.behavior = behavior});
}

StrategyPtr Shifts(int instances) {
  return Schedule({.windows = {{.when = {.start = 30min, .end = 2h}, .instances = instances},
                               {.when = {.start = 3h, .end = 14h}, .instances = instances - 1}},
                   .otherwise_instances = 1,
                   .lead_time = 1min});
}

}  // namespace

std::span<const Contender> Contenders() {
  static const std::vector<Contender> kContenders = {
      {"backlog", [] { return Backlog(); }},
      {"eager backlog", EagerBacklog},
      {"schedule", [] { return Shifts(7); }, false, 0, 7, 0},
      {"target", [] { return Target(); }, true, 1.4, 1},
      {"eager target", EagerTarget, true, 1.4, 1},
      {"target on a signal",
       [] {
         return ScaleToZero(Target({.metrics = {{.signal = "memory"}}}), {.idle_timeout = 1min});
       },
       true, 1.4, 1},
      // It takes one step at a time, and waits for each drain.
      {.name = "watermark",
       .make = [] { return Watermark({.settle_time = 20s}); },
       .factor = 3.4,
       .extra_instances = 1,
       .settles_within = 2h},
      {"burst", [] { return Burst(); }, true, 1.5, 1},
      // It believes in a calm only once that is longer than those that it has seen.
      {.name = "adaptive",
       .make = [] { return Adaptive(); },
       .factor = 2,
       .extra_instances = 4,
       .settles_within = 3h,
       .allowed_wait = AdaptiveOptions().objective.wait,
       .looks_ahead = 1min,
       .learns_rhythms = true},
      {"rate-limited backlog or schedule",
       [] { return RateLimit(Max(EagerBacklog(), Shifts(3)), {.shrink_instances = 2}); }, true, 1,
       3},
      {"stabilized burst with spare",
       [] {
         return Stabilize(Spare(Burst({.stable_window = 6s})), {15s, 1min});
       },
       true, 1.5, 1},
      {"aligned target, to zero",
       [] { return ScaleToZero(Aligned(EagerTarget(), {.units = 12}), {.idle_timeout = 30s}); },
       true, 2.8, 1, 0.5},
  };
  return kContenders;
}

}  // namespace bellows::faults
