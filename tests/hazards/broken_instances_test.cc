// Instances that die young, stay unready, never boot, or end by design.

#include <map>
#include <string>

#include "bellows/control/planner.h"
#include "hazards/every_setting.h"

namespace bellows::hazards {
namespace {

// Runs rounds, and ends each instance once it has been ready for `life`.
void RunWithShortLives(InstanceRig& rig, Duration duration, Duration life, bool listed_as_failed) {
  std::map<std::string, Time> joined;
  for (Duration passed{}; passed < duration; passed += 5s) {
    const Time now = rig.pool->now().steady;
    for (const std::string& id : rig.ids(InstanceState::kReady)) {
      if (now - joined.try_emplace(id, now).first->second < life) continue;
      listed_as_failed ? rig.pool->Crash(id) : rig.pool->Release(id).IgnoreError();
    }
    if (passed % 15s == 0s) rig.Tick();
    rig.pool->Advance(5s);
  }
}

template <typename Rig>
void AddUnready(Rig& rig, int instances) {
  for (int i = 0; i < instances; ++i) {
    rig.pool->Add({.id = "unready" + std::to_string(i), .state = InstanceState::kUnready});
  }
}

TEST(BrokenInstances, AnEarlyDeathIsAFailedLaunchAndOnlyALastingOneEndsTheBackOff) {
  for (const bool listed_as_failed : {true, false}) {
    WithEachStrategy([&](const MakeOne& make) {
      InstanceRig rig({.max_instances = 10}, make());
      rig.pool->SetDemand(10, 10min);
      RunWithShortLives(rig, 1h, 25s, listed_as_failed);
      // Ten at each end of the longest back-off, after the shorter ones.
      EXPECT_LE(rig.pool->calls(Call::kLaunch), 300);
      EXPECT_GE(rig.report().status.launch_failures, 8);
      EXPECT_GT(rig.events(Kind::kDiedYoung), 0);
      EXPECT_EQ(rig.events(Kind::kRivalController), 0);

      rig.RunFor(15min);
      EXPECT_EQ(rig.pool->size(), 10);
      EXPECT_EQ(rig.report().status.launch_failures, 0);
    });
  }
}

TEST(BrokenInstances, AWishThatWaversKeepsTheBackOffAndOneThatEndsClearsIt) {
  int wanted = 0;
  CountRig rig({}, support::Follow(wanted), {.instances = 3});
  rig.pool->Inject(Call::kResize, testing::Fault::kError, 1000);
  int failures = 0;
  for (int round = 0; round < 240; ++round) {
    wanted = round % 3 == 0 ? 4 : 3;
    rig.TickAfter(15s);
    ASSERT_GE(rig.report().status.launch_failures, failures) << round;
    failures = rig.report().status.launch_failures;
  }
  EXPECT_GT(failures, 20);
  rig.RunFor(5min);
  EXPECT_EQ(rig.report().status.launch_failures, 0);
}

TEST(BrokenInstances, SpareOnesThatCrashWithTheBusyOnesAreNoRivalsWork) {
  InstanceRig rig({}, Fixed(10));
  rig.pool->SetDemand(4, 10min);
  RunWithShortLives(rig, 1h, 25s, /*listed_as_failed=*/false);
  EXPECT_GT(rig.events(Kind::kDiedYoung), 0);
  EXPECT_EQ(rig.events(Kind::kRivalController), 0);
}

TEST(BrokenInstances, ALateCrashIsReplacedAtOnce) {
  InstanceRig rig({}, Fixed(1));
  rig.RunFor(6min);
  rig.pool->Crash(rig.ids(InstanceState::kReady).at(0));
  EXPECT_TRUE(rig.Tick().grows());
  EXPECT_EQ(rig.events(Kind::kDiedYoung), 0);
}

TEST(BrokenInstances, OnesThatStayUnreadyAreReportedAndReplaced) {
  InEverySetting([]<typename Rig>(const MakeOne& make) {
    Rig rig({}, make(), {.instances = 2, .boot_time = 30s});
    AddUnready(rig, 2);
    rig.pool->Submit(4, 3h);
    rig.RunFor(5min);
    EXPECT_EQ(rig.events(Kind::kBroken), 0);
    rig.RunFor(10min);
    EXPECT_GT(rig.events(Kind::kBroken), 0);
    EXPECT_EQ(rig.pool->load().queued, 0);
    EXPECT_LE(Peak(rig.RunFor(1h)), 10);
  });
}

TEST(BrokenInstances, AtTheMaximumTheyGoFirst) {
  InstanceRig rig({.max_instances = 4}, Fixed(4), {.instances = 2});
  AddUnready(rig, 2);
  for (int round = 0; round < 24; ++round) {
    rig.TickAfter(15s);
    EXPECT_LE(rig.pool->instances().size(), 4U);
  }
  EXPECT_EQ(rig.pool->count(InstanceState::kReady), 4);
  EXPECT_EQ(rig.report().status.broken_instances, 0);
}

TEST(BrokenInstances, OneThatRecoversInTimeIsLeftAlone) {
  OnEachPool([]<typename Rig>() {
    Rig rig({}, Fixed(3), {.instances = 3});
    rig.pool->EditSnapshots([&](Snapshot& snapshot) {
      if (rig.pool->now().steady.time_since_epoch() % 5min >= 270s) return;
      snapshot.instances[0].state = InstanceState::kUnready;
      snapshot.ready_instances = 2;
    });
    EXPECT_EQ(Changes(rig.RunFor(1h)), 0);
    EXPECT_THAT(rig.sink->events(), ::testing::IsEmpty());
  });
}

TEST(BrokenInstances, TheHostCanKeepThem) {
  OnEachPool([]<typename Rig>() {
    Rig rig({.unready_timeout = std::nullopt}, Fixed(4), {.instances = 2});
    AddUnready(rig, 2);
    EXPECT_EQ(Changes(rig.RunFor(1h)), 0);
  });
}

TEST(BrokenInstances, AnUnmanagedOneIsMadeUpForButNotTouched) {
  InstanceRig rig({}, Fixed(1));
  rig.pool->Add({.id = "theirs", .state = InstanceState::kUnready, .managed = false});
  rig.RunFor(10min);
  EXPECT_EQ(rig.pool->count(InstanceState::kReady), 1);
  EXPECT_EQ(rig.pool->calls(Call::kSetDraining), 0);
  EXPECT_EQ(rig.report().status.broken_instances, 1);
}

TEST(BrokenInstances, ACountWhoseBootHangsSaysSoAndTriesOneMore) {
  CountRig rig({}, Fixed(1), {.boot_time = 1h});
  rig.RunFor(5min);
  EXPECT_EQ(rig.report().status.launch_failures, 0);
  EXPECT_EQ(Peak(rig.RunFor(50min)), 2);
  ASSERT_EQ(rig.events(Kind::kLaunchExpired), 2);
  EXPECT_EQ(Explain(rig.sink->events().at(0)), "1 of the instances did not boot in time");
  EXPECT_EQ(rig.report().status.launch_failures, 1);
  rig.RunFor(12min);
  EXPECT_EQ(rig.report().status.launch_failures, 0);
  EXPECT_EQ(rig.pool->size(), 1);
}

TEST(BrokenInstances, ACountMakesUpForHungBootsOnlyAsFarAsNewOnesSucceed) {
  for (const bool new_ones_boot : {true, false}) {
    CountRig rig({}, Fixed(10), {.instances = 4});
    rig.pool->EditSnapshots([&](Snapshot& snapshot) {
      snapshot.instances.clear();
      snapshot.ready_instances = new_ones_boot ? std::max(snapshot.requested_instances - 6, 4) : 4;
    });
    EXPECT_EQ(Peak(rig.RunFor(2h)), new_ones_boot ? 16 : 11);
  }
}

TEST(BrokenInstances, ACountWhoseReplacementsAllBreakStaysFarFromItsMaximum) {
  CountRig rig({}, Fixed(10), {.instances = 10});
  int seen = 0;
  rig.pool->EditSnapshots([&](Snapshot& snapshot) {
    snapshot.instances.clear();
    snapshot.ready_instances =
        snapshot.requested_instances - std::exchange(seen, snapshot.requested_instances);
  });
  EXPECT_EQ(Peak(rig.RunFor(3h)), 20);
}

TEST(BrokenInstances, ThoseThatEndByDesignAreReplacedWithoutAlarm) {
  for (const Duration life : {5s, 25s, 600s}) {
    InstanceRig rig({.min_instances = 3, .ephemeral_instances = true}, Backlog());
    RunWithShortLives(rig, 1h, life, /*listed_as_failed=*/false);
    EXPECT_GE(rig.events(Kind::kExited), 3 * (1h / (life + 20s)));
    for (const Event& event : rig.sink->events()) {
      EXPECT_THAT(event.kind, ::testing::AnyOf(Kind::kLaunched, Kind::kReady, Kind::kExited));
    }
    EXPECT_EQ(rig.report().decision.target_instances, 3);
  }
}

TEST(BrokenInstances, ACountThatFallsByDesignIsNoRival) {
  CountRig rig({.min_instances = 3, .ephemeral_instances = true}, Backlog(), {.instances = 3});
  for (int round = 0; round < 40; ++round) {
    ASSERT_TRUE(rig.pool->Resize(2, "").ok());
    rig.TickAfter(15s);
    EXPECT_EQ(rig.pool->size(), 3);
  }
  EXPECT_THAT(rig.sink->events(), ::testing::IsEmpty());
}

class SlowLaunches final : public InstancePoolAccessor {
 public:
  explicit SlowLaunches(Duration boot_time) : pool({.boot_time = boot_time}) {}

  absl::Status Observe(Snapshot& snapshot) override { return pool.Observe(snapshot); }
  absl::Status Launch(std::string_view launch_id) override {
    pool.Advance(2s);
    return pool.Launch(launch_id);
  }
  absl::Status SetDraining(std::string_view id, bool draining) override {
    return pool.SetDraining(id, draining);
  }
  absl::Status Release(std::string_view id) override { return pool.Release(id); }

  testing::FakeInstancePool pool;
};

TEST(BrokenInstances, NoLaunchIsTimedFromBeforeItsCall) {
  for (const Duration boot_time : {4min, 600min}) {
    const auto host = std::make_shared<SlowLaunches>(boot_time);
    const auto sink = std::make_shared<testing::RecordingSink>();
    const auto controller =
        Controller::Create({.max_instances = 200}, Fixed(200), host, sink).value();
    testing::RunFor(*controller, host->pool, 400s + 5min);
    EXPECT_EQ(sink->events(Kind::kLaunchExpired).size(), 0U);
    testing::RunFor(*controller, host->pool, 45s);
    EXPECT_EQ(sink->events(Kind::kLaunchExpired).size(), boot_time > 5min ? 200U : 0U);
  }
}

TEST(BrokenInstances, AHostThatLaunchesAcrossRoundsIsNotHurried) {
  Planner planner = Planner::Create({}, Fixed(40), PoolKind::kInstances).value();
  Plan plan;
  ASSERT_TRUE(planner.Next({}, {}, plan).ok());
  const std::vector<Action> launches = plan.actions;
  Snapshot snapshot;
  Now now;
  for (const Action& launch : launches) {
    now.steady += 15s;
    ASSERT_TRUE(planner.Next(snapshot, now, plan).ok());
    ASSERT_THAT(plan.actions, ::testing::IsEmpty());
    planner.Confirm(launch, absl::OkStatus());
    snapshot.instances.push_back({.id = launch.id});
  }
}

TEST(BrokenInstances, AHungBootExpiresOnAHostWhoseEveryRoundIsSlow) {
  int size = 1;
  InstanceRig rig({}, support::Follow(size), {.boot_time = 10h});
  for (int round = 0; round < 12; ++round) {
    size += 2;
    rig.TickAfter(30s);
  }
  EXPECT_EQ(rig.events(Kind::kLaunchExpired), 3);
}

TEST(BrokenInstances, GrowthDoesNotTakeBackAVictimThatWasUnready) {
  int size = 0;
  InstanceRig rig({}, support::Follow(size));
  rig.pool->Add({.id = "sick", .state = InstanceState::kUnready, .busy_slots = 1});
  rig.Tick();
  size = 1;
  rig.TickAfter(15s);
  EXPECT_EQ(rig.pool->calls(Call::kSetDraining), 1);
  EXPECT_EQ(rig.pool->calls(Call::kLaunch), 1);
}

TEST(BrokenInstances, ACancelledLaunchThatIsListedLateIsNoStranger) {
  int size = 1;
  InstanceRig rig({}, support::Follow(size), {.boot_time = 1h});
  bool hidden = true;
  rig.pool->EditSnapshots([&](Snapshot& snapshot) {
    if (hidden) snapshot.instances.clear();
  });
  rig.Tick();
  size = 0;
  rig.pool->Inject(Call::kRelease, testing::Fault::kIgnored);
  rig.RunFor(30s);
  hidden = false;
  rig.RunFor(2min);
  EXPECT_EQ(rig.events(Kind::kAdopted), 0);
  EXPECT_THAT(rig.pool->instances(), ::testing::IsEmpty());
}

}  // namespace
}  // namespace bellows::hazards
