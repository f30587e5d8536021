// Reloads, edited policies and restarts.

#include "bellows/config/config.h"
#include "bellows/control/state_file.h"
#include "bellows/strategy/archive.h"
#include "hazards/every_setting.h"

namespace bellows::hazards {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

// Proposes how many rounds it has seen.
class Counter final : public Strategy {
 public:
  explicit Counter(std::string name, int version = 1) : name_(std::move(name)), version_(version) {}

  Proposal Propose(const Snapshot& /*snapshot*/, const Context& /*context*/) override {
    return Proposal::Size(++rounds_);
  }
  void Persist(Archive& archive) override {
    if (!name_.empty()) archive.Begin(name_, version_);
    archive(rounds_);
  }

 private:
  std::string name_;
  int version_;
  int rounds_ = 0;
};

StrategyPtr Count(const std::string& name, int version = 1) {
  return std::make_unique<Counter>(name, version);
}

template <typename Rig>
std::vector<std::string> Dropped(const Rig& rig) {
  std::vector<std::string> parts;
  for (const Event& event : rig.sink->events(Kind::kMemoryDropped)) parts.push_back(event.id);
  return parts;
}

// The load comes and goes twice. `each_minute` may meddle.
template <typename Rig>
std::vector<int> TargetsOverTwoWaves(const MakeOne& make,
                                     const std::function<void(Rig&)>& each_minute) {
  Rig rig({.launch_id_seed = 1}, make(), {.instances = 2, .boot_time = 30s});
  std::vector<int> targets;
  for (int minute = 0; minute < 40; ++minute) {
    rig.pool->SetDemand(minute % 20 < 10 ? 12 : 2, 40s);
    for (const Decision& decision : rig.RunFor(1min)) targets.push_back(decision.target_instances);
    each_minute(rig);
  }
  EXPECT_THAT(Dropped(rig), IsEmpty());
  return targets;
}

TEST(Reloads, AnUnchangedPolicyChangesNoDecision) {
  InEverySetting([]<typename Rig>(const MakeOne& bare) {
    for (const MakeOne& make : {bare, MakeOne([&] { return built_ins::UnderAll(bare()); })}) {
      EXPECT_EQ(TargetsOverTwoWaves<Rig>(
                    make,
                    [&](Rig& rig) {
                      EXPECT_TRUE(rig.controller->Update(rig.controller->options(), make()).ok());
                    }),
                TargetsOverTwoWaves<Rig>(make, [](Rig& /*rig*/) {}));
    }
  });
}

TEST(Reloads, APartThatIsAddedAndRemovedLeavesTheOthersTheirMemory) {
  InEverySetting([]<typename Rig>(const MakeOne& make) {
    const std::vector<int> undisturbed = TargetsOverTwoWaves<Rig>(make, [](Rig& /*rig*/) {});
    for (const bool restarts : {true, false}) {
      bool wrapped = false;
      const auto edit = [&](Rig& rig) {
        StrategyPtr edited = (wrapped = !wrapped) ? Max(make(), Fixed(0)) : make();
        if (restarts) return Restart(rig, std::move(edited));
        EXPECT_TRUE(rig.controller->Update(rig.controller->options(), std::move(edited)).ok());
      };
      EXPECT_EQ(TargetsOverTwoWaves<Rig>(make, edit), undisturbed);
    }
  });
}

TEST(Reloads, ARateLimitOutlastsReloadsOfItsFile) {
  const auto load = [] {
    return BuildConfig(Settings({{"strategy", "burst"},
                                 {"rate_limit.grow_instances", "2"},
                                 {"rate_limit.period", "10min"}}))
        .value();
  };
  CountRig rig(load().pool, load().strategy, {.instances = 2});
  rig.pool->SetDemand(50);
  for (int minute = 0; minute < 9; ++minute) {
    rig.RunFor(1min);
    ASSERT_TRUE(rig.controller->Update(load().pool, load().strategy).ok());
  }
  EXPECT_EQ(rig.pool->size(), 4);
}

TEST(Reloads, ACustomStrategyKeepsItsMemoryAndWhatIsDroppedIsNamed) {
  for (const std::string name : {"mine", ""}) {
    InstanceRig rig({}, Stabilize(Max(Count(name), Target()), {.shrink_window = 1min}));
    rig.RunFor(1min);
    Restart(rig, RateLimit(Max(Backlog(), Count(name)), {.shrink_instances = 1}));
    EXPECT_EQ(rig.Tick().target_instances, 5);
    EXPECT_THAT(Dropped(rig), ElementsAre("stabilize", "target"));
  }
}

TEST(Reloads, TwoOfOneKindKeepTheirOwnMemoryWhenTheyChangePlaces) {
  const auto on = [](const char* signal) {
    return Target(
        {.metrics = {{.signal = signal, .kind = MetricKind::kTotalPerInstance, .target = 1}}});
  };
  CountRig rig({}, Max(on("a"), on("b")), {.instances = 1});
  rig.pool->SetSignal({"a", 1});
  rig.pool->SetSignal({"b", 1});
  rig.RunFor(10min);
  rig.pool->SetSignal({"b", 4});
  rig.RunFor(1min);
  rig.pool->SetSignal({"b", 1});
  // Only b's window remembers the four.
  Restart(rig, Max(on("b"), on("a")));
  Restart(rig, on("b"));
  EXPECT_EQ(Trough(rig.RunFor(4min)), 4);
  EXPECT_EQ(rig.RunFor(2min).back().target_instances, 1);
}

TEST(Reloads, ANewPartWaitsOutItsOwnWindow) {
  InEverySetting([]<typename Rig>(const MakeOne& make) {
    Rig rig({}, Fixed(10), {.instances = 10});
    rig.RunFor(1h);
    Restart(rig, Stabilize(make()));
    EXPECT_EQ(Trough(rig.RunFor(5min)), 10);
  });
}

TEST(Reloads, BurstReadsNoOldSampleAsAnotherSignal) {
  CountRig rig({}, Burst({.signal = "requests", .target = 100}), {.instances = 10});
  rig.pool->EditSnapshots([](Snapshot& snapshot) {
    snapshot.signals = {{"requests", 1000}, {"cores", 10}};
  });
  rig.RunFor(5min);
  const PoolOptions options = rig.controller->options();
  ASSERT_TRUE(rig.controller->Update(options, Burst({.signal = "cores", .target = 1})).ok());
  EXPECT_EQ(Changes(rig.RunFor(5min)), 0);
  EXPECT_EQ(rig.events(Kind::kMemoryDropped), 1);
}

TEST(Reloads, BurstFillsALongerWindowBeforeItShrinks) {
  CountRig rig({}, Burst({.signal = "x", .target = 1}), {.instances = 20});
  double load = 20;
  rig.pool->EditSnapshots([&](Snapshot& snapshot) { snapshot.signals = {{"x", load}}; });
  rig.RunFor(10min);
  load = 1;
  const PoolOptions options = rig.controller->options();
  ASSERT_TRUE(
      rig.controller->Update(options, Burst({.signal = "x", .target = 1, .stable_window = 5min}))
          .ok());
  EXPECT_EQ(Trough(rig.RunFor(4min)), 20);
  EXPECT_EQ(rig.RunFor(5min).back().target_instances, 1);
}

TEST(Reloads, AnUpdateToAnOlderVersionStartsItColdButARestoreIsRefused) {
  CountRig rig({}, Count("mine", 2));
  rig.RunFor(1min);
  EXPECT_TRUE(support::FailsWith(
      CountRig({}, Count("mine")).controller->Restore(rig.controller->Save().value()),
      absl::StatusCode::kFailedPrecondition, "newer"));
  ASSERT_TRUE(rig.controller->Update({}, Count("mine")).ok());
  EXPECT_EQ(rig.Tick().target_instances, 1);
  EXPECT_EQ(Dropped(rig).size(), 1U);
}

TEST(Reloads, StateOfTheFirstReleaseIsRestoredIntoAnEditedPolicy) {
  // Saved by rate_limit(scale_to_zero(stabilize(aligned(spare(max(backlog, fixed)))))).
  const std::string state =
      ReadStateFile(BELLOWS_SOURCE_DIR "/tests/compat/state/1.0.0/backlog-instances.state").value();
  InstanceRig rig({}, Stabilize(Max(Target(), Backlog())));
  ASSERT_EQ(rig.controller->Restore(state), absl::OkStatus());
  rig.TickAfter(15s);
  EXPECT_THAT(Dropped(rig), ElementsAre("rate_limit", "scale_to_zero"));
}

TEST(Reloads, DrainsAndLaunchesOutlastAChangeOfStrategy) {
  InstanceRig rig({}, Fixed(1));
  rig.pool->Inject(Call::kLaunch, testing::Fault::kIgnored);
  rig.Tick();
  Restart(rig, Stabilize(Max(Fixed(1), Backlog())));
  rig.RunFor(4min);
  EXPECT_EQ(rig.pool->calls(Call::kLaunch), 1);
}

TEST(Reloads, DrainsCanBeLeftInForceSoThatTheyEndOnTime) {
  InstanceRig rig({.max_instances = 2, .drain_timeout = 30min, .keep_drains_on_stop = true},
                  Backlog(), {.instances = 6});
  rig.pool->Submit(6, 10h);
  rig.RunFor(20min);
  rig.controller->Stop();
  Restart(rig, Backlog(), 10s);
  rig.RunFor(9min);
  EXPECT_EQ(rig.pool->instances().size(), 6U);
  rig.RunFor(2min);
  EXPECT_EQ(rig.pool->instances().size(), 2U);
}

TEST(Reloads, EveryDowntimeIsAGap) {
  for (const bool restarts : {true, false}) {
    InEverySetting([&]<typename Rig>(const MakeOne& make) {
      Rig rig({.max_instances = 20, .warm_up = 30s}, make(), {.instances = 20});
      rig.pool->SetDemand(20);
      rig.RunFor(10min);
      rig.pool->SetDemand(0);
      for (int downtime = 0; downtime < 5; ++downtime) {
        restarts ? Restart(rig, make(), 10min) : rig.pool->Advance(10min);
        EXPECT_FALSE(rig.Tick().shrinks());
      }
    });
  }
}

TEST(Reloads, AHostThatIsAlwaysSlowerThanItsIntervalStillShrinks) {
  for (const bool restarts : {true, false}) {
    CountRig rig({}, Backlog(), {.instances = 5});
    for (int round = 0; round < 8; ++round) {
      rig.Tick();
      restarts ? Restart(rig, Backlog(), 2min) : rig.pool->Advance(2min);
    }
    EXPECT_EQ(rig.pool->size(), 0);
  }
}

}  // namespace
}  // namespace bellows::hazards
