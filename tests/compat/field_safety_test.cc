// What a host sets and is told about broken instances, stalls, reloads and doubtful readings.

#include <gtest/gtest.h>

#include <chrono>

#include "bellows/config/config.h"
#include "bellows/control/plan.h"
#include "bellows/control/pool_options.h"
#include "bellows/model/proposal.h"
#include "bellows/model/reason.h"
#include "bellows/strategy/burst.h"
#include "bellows/strategy/context.h"

namespace compat::field_safety {

using namespace bellows;
using namespace std::chrono_literals;

TEST(CompatFieldSafety, KeepsItsFields) {
  const PoolOptions options = {.unready_timeout = 5min,
                               .ephemeral_instances = false,
                               .stall_guard = true,
                               .keep_drains_on_stop = false};
  EXPECT_EQ(Check(options), absl::OkStatus());
  const Plan plan = {.status = {.broken_instances = 0, .stalled = false},
                     .strategy_error = std::nullopt};
  EXPECT_EQ(plan.status, PoolStatus());
  const InstanceStatus status;
  const Context context = {
      .instances = {&status, 1}, .interval = 15s, .overdue_instances = 0, .totals_in_doubt = true};
  const Snapshot snapshot = {.load = Load{.totals = LoadTotals()}, .instances = {{.id = "a"}}};
  EXPECT_FALSE(ReadLoad(snapshot, context).value.value().totals);
  EXPECT_EQ(Burst({.shrink_tolerance = 0.05})->Propose(snapshot, context).floor_instances, 0);
  EXPECT_EQ(BuildConfig(Settings()).value().warnings.size(), 0);
  EXPECT_FALSE(Snapshot().shows_every_resize);
}

TEST(CompatFieldSafety, KeepsItsNames) {
  using enum Event::Kind;
  std::string names;
  int number = static_cast<int>(kPlanningBound);
  for (const auto kind :
       {kQueueStuck, kThroughputLimited, kMemoryDropped, kDiedYoung, kBroken, kExited}) {
    EXPECT_EQ(static_cast<int>(kind), ++number);
    names.append(Name(kind)).append(" ");
  }
  EXPECT_EQ(names, "queue_stuck throughput_limited memory_dropped died_young broken exited ");
  EXPECT_EQ(Name(Guard::kStall), "stall");
}

}  // namespace compat::field_safety
