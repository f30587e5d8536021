#include "bellows/strategy/target.h"

#include "bellows/testing/matchers.h"
#include "support/rig.h"

namespace bellows::target_test {

using namespace std::chrono_literals;
using namespace bellows::testing;
using support::CountRig;
using support::InstanceRig;
using ::testing::AllOf;
using ::testing::Each;

const ScalingBehavior kAtOnce = {.grow = {.policies = {{.value = 1000}}}, .shrink = {.window = 0s}};
const TargetMetric kLag = {.signal = "lag", .kind = MetricKind::kTotalPerInstance, .target = 10};

TEST(Target, ByDefaultKeepsFourFifthsOfTheSlotsInDemand) {
  CountRig rig({.slots_per_instance = 4}, Target(), {.instances = 8, .slots_per_instance = 4});
  rig.pool->SetDemand(48);
  EXPECT_EQ(Explain(rig.Tick()), "grow 8 -> 15: load of 48, target 3.2 per instance");
}

TEST(Target, KeepsBootingInstancesThatBusySlotsCannotJustifyYet) {
  InstanceRig rig({}, Target({.metrics = {{.load = LoadPart::kBusy}}, .behavior = kAtOnce}),
                  {.instances = 4, .boot_time = 2min});
  for (const char* id : {"a", "b", "c", "d"}) {
    rig.pool->Add({.id = id, .state = InstanceState::kBooting});
  }
  rig.pool->SetDemand(30);
  EXPECT_THAT(rig.RunFor(1min), Each(HoldsAt(8)));
}

TEST(Target, IsBlindToBusySlotsThatTheHostDoesNotKnow) {
  CountRig rig({}, Target({.metrics = {{.load = LoadPart::kBusy}}, .behavior = kAtOnce}),
               {.instances = 4});
  rig.pool->EditSnapshots(
      [](Snapshot& pool) { pool.load = Load{.queued = 9, .queue_only = true}; });
  const Decision decision = rig.Tick();
  EXPECT_THAT(decision, HoldsAt(4));
  EXPECT_TRUE(decision.blind);
}

TEST(Target, ReadsTheQueueAlone) {
  CountRig rig({},
               Target({.metrics = {{.kind = MetricKind::kTotalPerInstance,
                                    .target = 5,
                                    .load = LoadPart::kQueued}}}),
               {.instances = 2});
  rig.pool->Submit(22);
  EXPECT_THAT(rig.Tick(), GrowsTo(4));
}

TEST(Target, TakesAPoolSignalAsTheMeanOfUnlistedInstances) {
  CountRig rig({}, Target({.metrics = {{.signal = "cpu", .target = 0.5, .request = 2}}}),
               {.instances = 4});
  rig.pool->SetSignal({"cpu", 1.5});
  EXPECT_EQ(Explain(rig.Tick()), "grow 4 -> 6: cpu at 75%, target 50%");
}

TEST(Target, NeverShrinksAnOverloadedPoolWhoseInstancesAreNotReady) {
  CountRig rig({},
               Target({.metrics = {{.signal = "ms", .kind = MetricKind::kValue, .target = 100}},
                       .behavior = kAtOnce}),
               {.boot_time = 1min});
  ASSERT_TRUE(rig.pool->Resize(6, "").ok());
  rig.pool->SetSignal({"ms", 900});
  EXPECT_THAT(rig.Tick(), HoldsAt(6));
}

TEST(Target, KeepsAnInstanceIfNoMetricCouldWakeThePool) {
  InstanceRig rig({}, Target({.metrics = {{.signal = "cpu"}}, .behavior = kAtOnce}));
  rig.pool->SetSignal({"cpu", 0});
  EXPECT_THAT(rig.Tick(), GrowsTo(1));
  EXPECT_THAT(rig.RunFor(1min), Each(HoldsAt(1)));
}

// The size after an hour with each instance using 580 MB plus its share of the data.
int SizeOfAJvmPool(TargetMetric metric, int start, double data) {
  metric.signal = "memory";
  InstanceRig rig({.max_instances = 30, .interval = 1min}, Target({.metrics = {metric}}),
                  {.instances = start});
  rig.pool->EditSnapshots([data](Snapshot& pool) {
    for (Instance& instance : pool.instances) {
      instance.signals = {{"memory", 580 + data / static_cast<double>(pool.instances.size())}};
    }
  });
  rig.RunFor(1h);
  return rig.pool->size();
}

TEST(Target, WithAFootprintSizesAJvmPoolByItsData) {
  constexpr MetricKind kMean = MetricKind::kAverageValue;
  EXPECT_EQ(SizeOfAJvmPool({.kind = kMean, .target = 500}, 2, 0), 30);
  EXPECT_EQ(SizeOfAJvmPool({.kind = kMean, .target = 640}, 10, 0), 10);
  EXPECT_EQ(SizeOfAJvmPool({.kind = kMean, .target = 640, .footprint = 580}, 10, 0), 1);
  EXPECT_EQ(SizeOfAJvmPool({.kind = kMean, .target = 640, .footprint = 580}, 2, 400), 7);
  EXPECT_EQ(SizeOfAJvmPool({.target = 0.64, .request = 1000, .footprint = 580}, 2, 400), 7);
}

TEST(Target, FallsBackAfterMoreFailuresThanTheThreshold) {
  using Mode = MetricFallback::Mode;
  for (const auto& [mode, from_eight, from_two] : {std::tuple(Mode::kStatic, 5, 5),
                                                   {Mode::kCurrent, 8, 2},
                                                   {Mode::kCurrentIfHigher, 8, 5},
                                                   {Mode::kCurrentIfLower, 5, 2}}) {
    for (const int start : {8, 2}) {
      CountRig rig(
          {},
          Target({.metrics = {kLag}, .behavior = kAtOnce, .fallback = MetricFallback{5, 2, mode}}),
          {.instances = start});
      EXPECT_THAT(rig.RunFor(30s), Each(AllOf(IsBlind(), HoldsAt(start))));
      const Decision third = rig.Tick();
      EXPECT_EQ(third.target_instances, start == 8 ? from_eight : from_two);
      EXPECT_THAT(third, HeldBy(Guard::kFallback));

      rig.pool->SetSignal({"lag", 90});
      EXPECT_THAT(rig.TickAfter(15s), GrowsTo(9));
      rig.pool->RemoveSignal("lag");
      EXPECT_THAT(rig.TickAfter(15s), IsBlind());
    }
  }
}

TEST(Target, WatchesAWholeWindowAfterAnOutageButNotAfterABlip) {
  for (const auto& [outage, held_for] : {std::pair(600s, 270s), {270s, 270s}, {30s, 240s}}) {
    CountRig rig({}, Target({.metrics = {kLag}}), {.instances = 6});
    rig.pool->SetSignal({"lag", 60});
    rig.RunFor(10min);
    rig.pool->RemoveSignal("lag");
    rig.RunFor(outage);
    rig.pool->SetSignal({"lag", 10});
    EXPECT_THAT(rig.RunFor(held_for), Each(HoldsAt(6)));
    EXPECT_THAT(rig.RunFor(30s), ::testing::Contains(ShrinksTo(1)));
  }
}

TEST(Target, SpendsItsPolicyOnlyOnChangesThatHappened) {
  const ScalingBehavior slow = {.grow = {.policies = {{.value = 2, .period = 10min}}}};
  CountRig rig({.paused = Paused::kGrowing}, Target({.metrics = {kLag}, .behavior = slow}),
               {.instances = 1});
  rig.pool->SetSignal({"lag", 200});
  EXPECT_THAT(rig.RunFor(2min), Each(HeldBy(Guard::kPause)));
  ASSERT_TRUE(rig.controller->Update({}).ok());
  EXPECT_THAT(rig.Tick(), GrowsTo(3));
  EXPECT_THAT(rig.TickAfter(15s), AllOf(Holds(), Wants(20), HeldBy(Guard::kRateLimit)));
}

TEST(Target, NamesEveryBadOption) {
  const StrategyPtr target =
      Target({.metrics = {{.target = 0}, {.signal = "memory", .request = 100, .footprint = 80}},
              .behavior = ScalingBehavior{.shrink = {.policies = {{.period = 1h}}}}});
  EXPECT_EQ(std::string(target->Check().message()),
            "target: metrics[0].target is 0, but must be above 0; metrics[1].footprint is 80, but "
            "must be below the target of 80, or no size could meet it; "
            "behavior.shrink.policies[0].period is 3600s, but must be from 1s to 1800s");
}

}  // namespace bellows::target_test
