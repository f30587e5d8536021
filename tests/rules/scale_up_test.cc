#include "bellows/rules/scale_up.h"

#include <gtest/gtest.h>

#include <limits>

#include "bellows/rules/boot_ledger.h"
#include "bellows/rules/demand.h"
#include "bellows/rules/floor_keeper.h"

namespace bellows::scale_up_test {

using namespace std::chrono_literals;

constexpr std::int64_t kInt32Max = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t kInt64Max = std::numeric_limits<std::int64_t>::max();
constexpr ScaleUpInput kBacklog = {.capacity_slots = 8, .busy_slots = 8, .queued = 40};

static_assert(DecideScaleUp({.backlog_timeout = 0s}, {}, kBacklog, Time()).add_instances == 1);

TEST(DecideScaleUp, SaysWhatHeldIt) {
  const ScaleUpStep waiting = DecideScaleUp({}, {}, kBacklog, Time());
  EXPECT_EQ(waiting.held_by, Guard::kGate);
  EXPECT_EQ(waiting.wanted_instances, 40);
  EXPECT_EQ(DecideScaleUp({}, waiting.state, kBacklog, Time(1min)).held_by, Guard::kRamp);
  EXPECT_EQ(DecideScaleUp({.max_slots = 8}, {}, kBacklog, Time()).held_by, Guard::kMax);
  EXPECT_EQ(DecideScaleUp({.min_slots = 9}, {}, kBacklog, Time()).held_by, Guard::kMin);
}

TEST(DecideScaleUp, HugeBacklogIsStillDemand) {
  for (const std::int64_t queued : {kInt32Max, kInt64Max}) {
    const ScaleUpStep step =
        DecideScaleUp({.slots_per_instance = 4, .backlog_timeout = 0s}, {},
                      {.capacity_slots = 4, .busy_slots = 5, .queued = queued}, Time());
    EXPECT_TRUE(step.demand);
    EXPECT_EQ(step.add_instances, 1);
  }
}

TEST(DecideScaleUp, RampSaturates) {
  const ScaleUpStep step = DecideScaleUp({.backlog_timeout = 0s}, {.ramp_instances = 1 << 30},
                                         {.queued = kInt64Max}, Time());
  EXPECT_EQ(step.state.ramp_instances, kInt32Max);
}

TEST(DecideScaleUp, HugeTimeoutKeepsTheGateShut) {
  const ScaleUpOptions options = {.backlog_timeout = Duration::max()};
  const ScaleUpState state = DecideScaleUp(options, {}, kBacklog, Time(1h)).state;
  EXPECT_EQ(DecideScaleUp(options, state, kBacklog, Time(1000h)).add_instances, 0);
}

TEST(DecideScaleUp, ClockSteppingBackGivesNoNegativeAge) {
  const ScaleUpState state = DecideScaleUp({}, {}, kBacklog, Time(1000s)).state;
  const ScaleUpStep step = DecideScaleUp({}, state, kBacklog, Time(500s));
  EXPECT_EQ(step.backlog_age, 0s);
  EXPECT_EQ(step.add_instances, 0);
}

TEST(DecideScaleUp, NegativeTimesAreOrdinary) {
  const ScaleUpState state = DecideScaleUp({}, {}, kBacklog, Time(-1ms)).state;
  EXPECT_EQ(DecideScaleUp({}, state, kBacklog, Time(1min)).add_instances, 1);
}

TEST(ServiceableLoad, HugeBacklogsAddUp) {
  const std::vector<Tenant> tenants = {{.queued = kInt32Max}, {.queued = 67}};
  EXPECT_EQ(ServiceableLoad(tenants).queued, kInt32Max + 67);
}

TEST(ServiceableLoad, QuotaOfOneMeansOneSlot) {
  const std::vector<Tenant> tenants = {{.queued = 67, .max_slots = 1}};
  EXPECT_EQ(ServiceableLoad(tenants).queued, 1);
}

TEST(BootLedger, HandsOverEachExpiredLaunchOnce) {
  BootLedger ledger;
  ledger.Enter("slow", 4, Time(10s));
  ledger.Enter("fresh", 2, Time(20s));
  EXPECT_EQ(ledger.TakeExpired(Time(9s)), std::nullopt);
  EXPECT_EQ(ledger.TakeExpired(Time(10s)), "slow");
  EXPECT_EQ(ledger.TakeExpired(Time(10s)), std::nullopt);
  EXPECT_EQ(ledger.BootingSlots(Time(10s)), 2);
}

TEST(KeepFloor, BacksOffThenReportsButKeepsTrying) {
  FloorKeeperState state;
  std::vector<int> asked_at;
  std::optional<int> reported_at;
  for (int minute = 0; minute <= 90; ++minute) {
    const FloorKeeperStep step = KeepFloor({.min_slots = 10}, state, 4, Time(minute * 1min));
    state = step.state;
    if (step.add_slots == 6) asked_at.push_back(minute);
    if (step.unreachable && !reported_at) reported_at = minute;
  }
  EXPECT_EQ(asked_at, (std::vector{5, 15, 30, 50, 70, 90}));
  EXPECT_EQ(reported_at, 50);

  const FloorKeeperStep met = KeepFloor({.min_slots = 10}, state, 10, Time(91min));
  EXPECT_FALSE(met.unreachable);
  EXPECT_EQ(KeepFloor({.min_slots = 10}, met.state, 10, Time(110min)).state.attempt, 1);
}

}  // namespace bellows::scale_up_test
