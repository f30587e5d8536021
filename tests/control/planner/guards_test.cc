#include "support/rig.h"

namespace bellows::guards_test {

using namespace std::chrono_literals;
using support::CountRig;
using support::Follow;
using support::InstanceRig;
using testing::Call;
using testing::Fault;

using Outcome = std::pair<int, Guard>;

// The first decision for a pool of ten whose strategy wants `wanted`, or is blind if it is
// negative.
Outcome Decide(const PoolOptions& options, int wanted, const Snapshot& demands = {}) {
  CountRig rig(options, Follow(wanted), {.instances = 10});
  rig.pool->EditSnapshots([&](Snapshot& snapshot) {
    snapshot = demands;
    snapshot.requested_instances = 10;
  });
  const Decision decision = rig.Tick();
  EXPECT_EQ(rig.pool->size(), decision.target_instances);
  return {decision.target_instances, decision.held_by};
}

TEST(Guards, EachSaysThatItBound) {
  EXPECT_EQ(Decide({}, 4), Outcome(4, Guard::kNone));
  EXPECT_EQ(Decide({}, -1), Outcome(10, Guard::kDataHealth));
  EXPECT_EQ(Decide({.fallback_instances = 12, .fallback_after_rounds = 1}, -1),
            Outcome(12, Guard::kFallback));
  EXPECT_EQ(Decide({.warm_up = 1s}, 4), Outcome(10, Guard::kWarmUp));
  EXPECT_EQ(Decide({.min_instances = 6}, 4), Outcome(6, Guard::kMin));
  EXPECT_EQ(Decide({.max_instances = 12}, 40), Outcome(12, Guard::kMax));
  EXPECT_EQ(Decide({}, 4, {.data_floor_instances = 9}), Outcome(9, Guard::kDataFloor));
  EXPECT_EQ(Decide({.expect_data_floor = true}, 4), Outcome(10, Guard::kDataFloor));
  EXPECT_EQ(Decide({}, 40, {.unsettled = true}), Outcome(10, Guard::kUnsettled));
  EXPECT_EQ(Decide({}, 40, {.paused = Paused::kFully}), Outcome(10, Guard::kPause));
  EXPECT_EQ(Decide({}, 40, {.standby = true}), Outcome(10, Guard::kStandby));
}

TEST(Guards, LaterOnesOverruleEarlierOnes) {
  EXPECT_EQ(Decide({.max_instances = 8, .warm_up = 1h}, -1), Outcome(8, Guard::kMax));
  EXPECT_EQ(Decide({.max_instances = 8}, 4, {.data_floor_instances = 9}),
            Outcome(9, Guard::kDataFloor));
  EXPECT_EQ(Decide({.min_instances = 20}, 4, {.unsettled = true}), Outcome(10, Guard::kUnsettled));
}

TEST(Guards, DataFloorNeverGrowsAPoolPastItsMaximum) {
  EXPECT_EQ(Decide({.max_instances = 12}, 4, {.data_floor_instances = 500}).first, 12);
}

TEST(Guards, PauseCanCoverOneDirection) {
  EXPECT_EQ(Decide({.paused = Paused::kGrowing}, 40).first, 10);
  EXPECT_EQ(Decide({.paused = Paused::kGrowing}, 4).first, 4);
  EXPECT_EQ(Decide({.paused = Paused::kShrinking}, 40).first, 40);
  EXPECT_EQ(Decide({.paused = Paused::kShrinking}, 4).first, 10);
}

TEST(Guards, BoundsInSlotsRoundInwards) {
  EXPECT_EQ(Decide({.slots_per_instance = 4, .min_slots = 9}, 0).first, 3);
  EXPECT_EQ(Decide({.slots_per_instance = 4, .max_slots = 50}, 99).first, 12);
  EXPECT_EQ(Decide({.slots_per_instance = 4, .max_slots = 30}, 99).first, 7);
}

TEST(Guards, OnlySuccessStartsACooldown) {
  int size = 5;
  CountRig rig({.grow_cooldown = 10min}, Follow(size));
  rig.pool->Inject(Call::kResize, Fault::kError);
  rig.Tick();
  EXPECT_EQ(rig.TickAfter(14s).held_by, Guard::kBackoff);
  EXPECT_TRUE(rig.TickAfter(1s).grows());
  size = 9;
  EXPECT_EQ(rig.TickAfter(15s).held_by, Guard::kCooldown);
}

TEST(Guards, ConflictStartsNoBackoff) {
  CountRig rig({}, Fixed(5));
  rig.pool->Inject(Call::kResize, Fault::kConflict);
  rig.Tick();
  rig.TickAfter(1s);
  EXPECT_EQ(rig.pool->size(), 5);
}

TEST(Guards, WarmUpStartsWhenStandbyEnds) {
  bool standby = true;
  CountRig rig({.warm_up = 1min}, Fixed(1), {.instances = 10});
  rig.pool->EditSnapshots([&](Snapshot& snapshot) { snapshot.standby = standby; });
  rig.RunFor(5min);
  ASSERT_TRUE(rig.pool->Resize(8, "").ok());
  rig.RunFor(1min);
  standby = false;
  EXPECT_EQ(rig.RunFor(1min).back().held_by, Guard::kWarmUp);
  EXPECT_TRUE(rig.Tick().shrinks());
  EXPECT_EQ(rig.events(Event::Kind::kOutsideResize), 0);
}

TEST(Guards, UnreachableFloorIsReportedRetriedAndKept) {
  InstanceRig rig({.min_instances = 3}, Fixed(0));
  rig.pool->Inject(Call::kLaunch, Fault::kError, 1000);
  rig.RunFor(1h);
  EXPECT_TRUE(rig.report().status.floor_unreachable);
  EXPECT_EQ(rig.events(Event::Kind::kFloorUnreachable), 1);
  // At 0, 15, 45, 90, 150, 225, 315 and 420 s, then every two minutes.
  EXPECT_EQ(rig.pool->calls(Call::kLaunch), 3 * (8 + 26));
  rig.pool->Inject(Call::kLaunch, Fault::kError, 0);
  rig.RunFor(3min);
  EXPECT_EQ(rig.pool->size(), 3);
  EXPECT_FALSE(rig.report().status.floor_unreachable);
}

TEST(Guards, GapBelowTheCapThatNoInstanceFitsIsReported) {
  InstanceRig rig({.slots_per_instance = 4, .min_slots = 8, .max_slots = 8}, Fixed(0));
  rig.pool->Add({.id = "odd", .slots = 6});
  EXPECT_TRUE(rig.Tick().holds());
  EXPECT_TRUE(rig.report().status.floor_unreachable);
}

TEST(Guards, ClockSteppingBackRunsNoTimer) {
  int size = 5;
  CountRig rig({.grow_cooldown = 1min}, Follow(size));
  rig.controller->Tick({Time(1h)});
  size = 9;
  EXPECT_EQ(rig.controller->Tick({Time(0s)}).held_by, Guard::kCooldown);
  EXPECT_EQ(rig.controller->Tick({Time(59s)}).held_by, Guard::kCooldown);
  EXPECT_TRUE(rig.controller->Tick({Time(60s)}).grows());
}

}  // namespace bellows::guards_test
