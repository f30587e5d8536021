#include "bellows/strategy/backlog.h"

#include "support/rig.h"

namespace bellows::backlog_test {

using namespace std::chrono_literals;
using support::CountRig;
using support::InstanceRig;

// The target of each round that changed the size.
std::vector<int> Steps(const std::vector<Decision>& decisions) {
  std::vector<int> steps;
  for (const Decision& decision : decisions) {
    if (!decision.holds()) steps.push_back(decision.target_instances);
  }
  return steps;
}

TEST(Backlog, WaitsThenDoublesThenReturnsAtAnyTickRate) {
  const auto check = [](auto rig) {
    rig.pool->SetDemand(20);
    EXPECT_EQ(Steps(rig.RunFor(1min)), std::vector<int>{});
    EXPECT_EQ(Steps(rig.RunFor(2min)), (std::vector{1, 3, 7, 15}));
    EXPECT_EQ(Steps(rig.RunFor(10min)), std::vector{20});
    rig.pool->SetDemand(0);
    EXPECT_EQ(Steps(rig.RunFor(5min)), std::vector<int>{});
    rig.RunFor(2min);
    EXPECT_EQ(rig.pool->size(), 0);
  };
  for (const Duration interval : {2s, 30s}) {
    check(CountRig({.interval = interval}, Backlog(), {.boot_time = 20s}));
    check(InstanceRig({.interval = interval}, Backlog(), {.boot_time = 20s}));
  }
}

TEST(Backlog, ExplainsItsStep) {
  CountRig rig({.slots_per_instance = 4}, Backlog(), {.instances = 4, .slots_per_instance = 4});
  rig.pool->Submit(56, 1h);
  EXPECT_EQ(Explain(rig.RunFor(1min).front()),
            "hold 4: backlog of 40 for 0s (wanted 14, held by gate)");
  EXPECT_EQ(Explain(rig.Tick()), "grow 4 -> 5: backlog of 40 for 60s (wanted 14, held by ramp)");
}

TEST(Backlog, BigIdlePoolShrinksInOneRound) {
  InstanceRig rig({.min_instances = 2, .interval = 1min}, Backlog(), {.instances = 100});
  EXPECT_EQ(Steps(rig.RunFor(6min)), std::vector{2});
  EXPECT_EQ(rig.pool->instances().size(), 2U);
}

TEST(Backlog, CanShrinkOneAtATime) {
  const auto check = [](auto rig) { EXPECT_EQ(Steps(rig.RunFor(8min)), (std::vector{9, 8, 7})); };
  check(InstanceRig({}, Backlog({.max_shrink_instances = 1}), {.instances = 10}));
  check(CountRig({}, Backlog({.max_shrink_instances = 1}), {.instances = 10}));
}

TEST(Backlog, RampDoesNotWindUpWhileLaunchesFailOrThePoolIsPaused) {
  InstanceRig rig({}, Backlog());
  rig.pool->SetDemand(50);
  rig.pool->Inject(testing::Call::kLaunch, testing::Fault::kError, 4);
  EXPECT_EQ(Steps(rig.RunFor(3min)), (std::vector{1, 1, 1, 1}));
  rig.controller->Pause();
  rig.RunFor(30min);
  rig.controller->Resume();
  EXPECT_EQ(Steps(rig.RunFor(1min)), (std::vector{1, 3}));
}

TEST(Backlog, RampDoesNotDoubleAtTheCap) {
  CountRig rig({.max_instances = 2}, Backlog());
  rig.pool->SetDemand(50);
  rig.RunFor(10min);
  ASSERT_TRUE(rig.controller->Update({.max_instances = 50}).ok());
  EXPECT_EQ(rig.Tick().target_instances, 4);
}

TEST(Backlog, OneQuietSampleKeepsTheGateUnlessAskedOtherwise) {
  for (const Duration quiet_timeout : {10s, 0s}) {
    CountRig rig({}, Backlog({.quiet_timeout = quiet_timeout}));
    rig.pool->SetDemand(5);
    rig.RunFor(45s);
    rig.pool->SetDemand(0);
    rig.RunFor(15s);
    rig.pool->SetDemand(5);
    EXPECT_EQ(rig.Tick().grows(), quiet_timeout > 0s);
  }
}

TEST(Backlog, WorkBetweenRoundsIsNotIdleness) {
  InstanceRig rig({}, Backlog(), {.instances = 2});
  for (int round = 0; round < 40; ++round) {
    rig.pool->Submit(1, 1s);
    rig.TickAfter(15s);
  }
  EXPECT_EQ(rig.ids(InstanceState::kReady), std::vector<std::string>{"i1"});
}

TEST(Backlog, GapBetweenRoundsIsNotIdleness) {
  const auto check = [](auto rig) {
    rig.RunFor(1min);
    EXPECT_TRUE(rig.TickAfter(1h).holds());
    EXPECT_EQ(Steps(rig.RunFor(6min)), std::vector{0});
  };
  check(InstanceRig({}, Backlog(), {.instances = 3}));
  check(CountRig({}, Backlog(), {.instances = 3}));
}

TEST(Backlog, ProbesOnceForUnplannedWorkAndKeepsTheProbe) {
  InstanceRig rig({}, Backlog());
  rig.pool->EditSnapshots([](Snapshot& snapshot) { snapshot.load->unplanned = 3; });
  EXPECT_EQ(Steps(rig.RunFor(30min)), std::vector{1});
  EXPECT_EQ(rig.events(Event::Kind::kPlanningBound), 1);
}

TEST(Backlog, BadOptionsAreAllNamed) {
  EXPECT_EQ(Backlog({.idle_timeout = -5s, .max_shrink_instances = 0})->Check(),
            absl::InvalidArgumentError("backlog: idle_timeout is -5s, but must be at least 0s; "
                                       "max_shrink_instances is 0, but must be at least 1"));
}

}  // namespace bellows::backlog_test
