#include <limits>

#include "bellows/strategy/backlog.h"
#include "support/rig.h"

namespace bellows::control_hazards_test {

using namespace std::chrono_literals;
using support::CountRig;
using support::Follow;
using support::InstanceRig;
using testing::Call;
using testing::Fault;
using Ids = std::vector<std::string>;

constexpr BacklogOptions kEager = {.backlog_timeout = 0s, .sustained_timeout = 0s, .cooldown = 0s};

// One instance for each unit of the signal "jobs".
StrategyPtr OnePerJob() {
  return MakeStrategy([](const Snapshot& snapshot, const Context& context) {
    const Reading<double> jobs = ReadSignal(snapshot.signals, "jobs", context);
    if (!jobs.value) return Proposal::Unknown(jobs.problem);
    return Proposal::Size(internal::CeilToCount(*jobs.value));
  });
}

TEST(Hazards, EndlessBacklogStaysAtTheMaximum) {
  CountRig rig({}, Backlog(kEager), {.instances = 100});
  for (const std::int64_t queued : {std::int64_t{214'748'365}, std::int64_t{1} << 32U,
                                    std::numeric_limits<std::int64_t>::max()}) {
    rig.pool->EditSnapshots([=](Snapshot& snapshot) { snapshot.load->queued = queued; });
    const Decision decision = rig.TickAfter(15s);
    EXPECT_EQ(decision.target_instances, 100);
    EXPECT_EQ(decision.held_by, Guard::kMax);
  }
}

TEST(Hazards, NoValueIsNotZero) {
  InstanceRig rig({.min_instances = 2}, Backlog(), {.instances = 40});
  rig.pool->EditSnapshots([](Snapshot& snapshot) { snapshot.load.reset(); });
  const Decision decision = rig.RunFor(10min).back();
  EXPECT_EQ(rig.pool->size(), 40);
  EXPECT_EQ(Explain(decision), "hold 40: load is missing (held by data health)");
}

TEST(Hazards, DeadReportersLastWordDrivesNoMoreLaunches) {
  InstanceRig rig({.max_signal_age = 30s}, Backlog(kEager));
  rig.pool->EditSnapshots([&](Snapshot& snapshot) {
    snapshot.load = Load{.queued = 42, .age = rig.pool->now().steady - Time()};
  });
  rig.RunFor(31s);
  const int launches = rig.pool->calls(Call::kLaunch);
  EXPECT_EQ(launches, 1 + 2 + 4);
  for (const Decision& decision : rig.RunFor(5min)) {
    EXPECT_EQ(decision.cause.reason, Reason::kStaleData);
  }
  EXPECT_EQ(rig.pool->calls(Call::kLaunch), launches);
}

TEST(Hazards, FallbackGrowsASmallPoolAndSparesALargeOne) {
  for (const auto& [size, after] : {std::pair(30, 30), std::pair(2, 5)}) {
    CountRig rig({.fallback_instances = 5}, OnePerJob(), {.instances = size});
    EXPECT_TRUE(rig.Tick().holds());
    EXPECT_TRUE(rig.TickAfter(15s).holds());
    EXPECT_EQ(rig.TickAfter(15s).target_instances, after);
  }
}

TEST(Hazards, BootingInstancesAreNotOrderedAgain) {
  InstanceRig rig({.interval = 5s}, Backlog(kEager), {.boot_time = 60s});
  rig.pool->Submit(3, 1h);
  rig.RunFor(2min);
  EXPECT_EQ(rig.pool->calls(Call::kLaunch), 3);

  CountRig counted({.interval = 5s}, Backlog(kEager), {.boot_time = 60s});
  counted.pool->Submit(3, 1h);
  counted.RunFor(2min);
  EXPECT_EQ(counted.pool->size(), 3);
}

TEST(Hazards, LaunchesThatNeverJoinAreReleasedAndRetriedWithBackoff) {
  InstanceRig rig({.interval = 5s, .backoff = {.step = 1min, .max_steps = 3}}, Fixed(10));
  rig.pool->Inject(Call::kLaunch, Fault::kIgnored, 50);
  std::vector<Duration> launched_at;
  while (rig.pool->count(InstanceState::kReady) < 10 && launched_at.size() < 9) {
    const Decision decision = rig.Tick();
    if (decision.grows()) launched_at.push_back(rig.pool->now().steady - Time());
    if (decision.target_instances < 10) {
      ASSERT_EQ(decision.held_by, Guard::kBackoff);
    }
    ASSERT_LE(rig.pool->calls(Call::kLaunch) - rig.pool->calls(Call::kRelease), 10);
    rig.pool->Advance(5s);
  }
  EXPECT_EQ(launched_at, (std::vector<Duration>{0min, 6min, 13min, 21min, 29min, 37min}));
  EXPECT_EQ(rig.events(Event::Kind::kLaunchExpired), 50);
  EXPECT_EQ(rig.pool->calls(Call::kRelease), 50);
  rig.Tick();
  EXPECT_EQ(rig.report().status.launch_failures, 0);
}

TEST(Hazards, IdleInstanceGoesFirstAndABusyOneFinishesItsWork) {
  int size = 2;
  InstanceRig rig({}, Follow(size), {.instances = 3});
  rig.pool->Submit(2, 1h);
  rig.Tick();
  EXPECT_EQ(rig.ids(InstanceState::kReady), (Ids{"i1", "i2"}));
  EXPECT_EQ(rig.pool->instances().size(), 2U);

  size = 1;
  rig.RunFor(59min);
  EXPECT_EQ(rig.ids(InstanceState::kDraining), Ids{"i1"});
  rig.RunFor(2min);
  EXPECT_EQ(rig.pool->instances().size(), 1U);
  EXPECT_EQ(rig.pool->interrupted_jobs(), 0);
}

TEST(Hazards, WorkIsCutOnlyAtAnExplicitDrainDeadline) {
  InstanceRig rig({.drain_timeout = 15min}, Fixed(0), {.instances = 1});
  rig.pool->Submit(1, 1h);
  rig.RunFor(15min);
  EXPECT_EQ(rig.pool->interrupted_jobs(), 0);
  rig.Tick();
  EXPECT_EQ(rig.pool->interrupted_jobs(), 1);
  EXPECT_EQ(rig.events(Event::Kind::kDrainExpired), 1);
}

TEST(Hazards, DrainsOverlap) {
  InstanceRig rig({.interval = 1min, .max_draining_instances = 50}, Fixed(50), {.instances = 100});
  rig.pool->Submit(100, 30min);
  rig.RunFor(31min);
  EXPECT_EQ(rig.pool->instances().size(), 50U);
}

TEST(Hazards, SlowDrainDoesNotHoldUpIdleInstances) {
  InstanceRig rig({.max_draining_instances = 1}, Fixed(0), {.instances = 3});
  rig.pool->Submit(1, 1h);
  rig.pool->Submit(2, 1min);
  EXPECT_EQ(Explain(rig.Tick()), "shrink 3 -> 2: fixed size (wanted 0, held by drain limit)");
  rig.RunFor(2min);
  EXPECT_EQ(rig.ids(InstanceState::kDraining), Ids{"i1"});
  EXPECT_EQ(rig.pool->instances().size(), 1U);
}

TEST(Hazards, IdlenessRunsFromTheLastWork) {
  const auto check = [](auto rig) {
    rig.pool->Submit(1, 1h - 1s);
    rig.RunFor(1h);
    EXPECT_TRUE(rig.Tick().holds());
    EXPECT_TRUE(rig.TickAfter(28s).holds());
    EXPECT_TRUE(rig.TickAfter(2s).shrinks());
  };
  check(InstanceRig({.interval = 30s}, Backlog({.idle_timeout = 30s}), {.instances = 1}));
  check(CountRig({.interval = 30s}, Backlog({.idle_timeout = 30s}), {.instances = 1}));
}

TEST(Hazards, ShrinkCooldownDoesNotDelayGrowth) {
  int size = 6;
  CountRig rig({.shrink_cooldown = 10min}, Follow(size), {.instances = 10});
  EXPECT_EQ(rig.Tick().target_instances, 6);
  size = 30;
  EXPECT_EQ(rig.TickAfter(20s).target_instances, 30);
  size = 6;
  EXPECT_EQ(rig.TickAfter(20s).held_by, Guard::kCooldown);
}

TEST(Hazards, RestartedControllerWarmsUpBeforeItShrinks) {
  int size = 0;
  CountRig rig({.warm_up = 60s}, Follow(size), {.instances = 10});
  rig.Tick();
  EXPECT_EQ(Explain(rig.TickAfter(2s)), "hold 10: custom (wanted 0, held by warm up)");
  size = 12;
  EXPECT_TRUE(rig.TickAfter(2s).grows());
  size = 0;
  EXPECT_TRUE(rig.TickAfter(56s).shrinks());
}

TEST(Hazards, TwoControllersOnOnePoolAreReported) {
  const auto check = [](auto rig) {
    const auto rival = Controller::Create({.max_instances = 8}, Fixed(100), rig.pool).value();
    for (int round = 0; round < 6; ++round) {
      rig.RunFor(30s);
      rival->Tick(rig.pool->now());
    }
    EXPECT_EQ(rig.events(Event::Kind::kRivalController), 1);
    EXPECT_TRUE(rig.report().status.rival_controller);
  };
  check(CountRig({.max_instances = 16}, Fixed(100)));
  check(InstanceRig({.max_instances = 16, .backoff = {.step = 0s}}, Fixed(100)));
}

TEST(Hazards, RivalThatKillsLaunchesUnseenIsReportedToo) {
  InstanceRig rig({.max_instances = 16}, Fixed(100));
  const auto rival = Controller::Create({.max_instances = 8}, Fixed(100), rig.pool).value();
  for (int round = 0; round < 120; ++round) {
    rig.TickAfter(15s);
    rival->Tick(rig.pool->now());
  }
  EXPECT_EQ(rig.events(Event::Kind::kRivalController), 1);
}

TEST(Hazards, DryRunPublishesTheDecisionAndTouchesNothing) {
  InstanceRig rig({.dry_run = true}, Fixed(14), {.instances = 10});
  rig.RunFor(5min);
  EXPECT_EQ(Explain(rig.sink->reports().back().decision), "dry run: grow 10 -> 14: fixed size");
  rig.controller->Stop();
  for (const Call call : {Call::kLaunch, Call::kSetDraining, Call::kRelease}) {
    EXPECT_EQ(rig.pool->calls(call), 0);
  }
  CountRig counted({.dry_run = true}, Fixed(14), {.instances = 10});
  EXPECT_EQ(counted.Tick().target_instances, 14);
  EXPECT_EQ(counted.pool->calls(Call::kResize), 0);
}

}  // namespace bellows::control_hazards_test
