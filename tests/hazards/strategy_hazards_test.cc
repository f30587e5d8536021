// Ways in which autoscalers have gone wrong in the field, and what a strategy must do instead.

#include "bellows/strategy/backlog.h"
#include "bellows/strategy/burst.h"
#include "bellows/strategy/combinators.h"
#include "bellows/strategy/target.h"
#include "bellows/testing/matchers.h"
#include "support/rig.h"

namespace bellows::strategy_hazards_test {

using namespace std::chrono_literals;
using namespace bellows::testing;
using support::CountRig;
using support::InstanceRig;
using ::testing::AllOf;
using ::testing::Each;

ScalingBehavior NoRateLimit(Duration shrink_window = 0s) {
  return {.grow = {.policies = {{.value = 1000}}}, .shrink = {.window = shrink_window}};
}

TargetMetric PerInstance(const char* signal, double target) {
  return {.signal = signal, .kind = MetricKind::kTotalPerInstance, .target = target};
}

StrategyPtr Track(std::vector<TargetMetric> metrics, Duration shrink_window = 0s) {
  return Target({.metrics = std::move(metrics), .behavior = NoRateLimit(shrink_window)});
}

// Each follows the signal "work", one unit to an instance, with a window of a minute.
std::vector<StrategyPtr> WithAWindow() {
  std::vector<StrategyPtr> all;
  all.push_back(Track({PerInstance("work", 1)}, 1min));
  all.push_back(Stabilize(Track({PerInstance("work", 1)}), {.shrink_window = 1min}));
  all.push_back(Burst({.signal = "work", .target = 1}));
  return all;
}

TEST(Hazards, AHugeBacklogSaturatesRatherThanWraps) {
  std::vector<StrategyPtr> all;
  for (const MetricKind kind : {MetricKind::kUtilization, MetricKind::kAverageValue,
                                MetricKind::kValue, MetricKind::kTotalPerInstance}) {
    all.push_back(Track({{.signal = "work", .kind = kind, .target = 0.1}}));
  }
  all.push_back(Burst({.signal = "work", .target = 0.1}));
  for (StrategyPtr& strategy : all) {
    CountRig rig({.interval = 1min}, std::move(strategy), {.instances = 100});
    for (const double work : {214'748'364.0, 214'748'365.0, 429'496'730.0, 1e19, 1e300}) {
      rig.pool->SetSignal({"work", work});
      EXPECT_THAT(rig.RunFor(2min), Each(AllOf(HoldsAt(100), HeldBy(Guard::kMax)))) << work;
    }
  }
}

TEST(Hazards, ABadSampleIsReportedAndEntersNoWindow) {
  for (const double bad : {double{NAN}, HUGE_VAL, -HUGE_VAL}) {
    for (StrategyPtr& strategy : WithAWindow()) {
      CountRig rig({}, std::move(strategy), {.instances = 12});
      rig.pool->SetSignal({"work", 12});
      rig.RunFor(2min);
      rig.pool->SetSignal({"work", bad});
      EXPECT_THAT(rig.RunFor(15s), Each(AllOf(HoldsAt(12), Because(Reason::kBadSample))));
      rig.pool->SetSignal({"work", 12});
      EXPECT_THAT(rig.RunFor(15s), Each(AllOf(HoldsAt(12), Wants(12))));
      rig.pool->SetSignal({"work", 6});
      rig.RunFor(75s);
      EXPECT_EQ(rig.pool->size(), 6);
    }
  }
}

TEST(Hazards, PartialKnowledgeGrowsAPoolButDoesNotShrinkIt) {
  for (const int asked : {15, 4}) {
    CountRig metrics({}, Track({PerInstance("lost", 1), PerInstance("work", 1)}),
                     {.instances = 10});
    CountRig strategies({}, Max(Track({PerInstance("lost", 1)}), Track({PerInstance("work", 1)})),
                        {.instances = 10});
    for (CountRig* rig : {&metrics, &strategies}) {
      rig->pool->SetSignal({"work", 1.0 * asked});
      EXPECT_THAT(rig->Tick(), asked == 15 ? GrowsTo(15) : HoldsAt(10));
      EXPECT_EQ(Explain(rig->TickAfter(15s).cause), "lost is missing");
    }
  }
}

TEST(Hazards, AnIdleInstanceThatWouldBeLaunchedAgainIsKept) {
  InstanceRig rig({}, Max(Backlog({.idle_timeout = 60s, .cooldown = 0s}), Track({{.target = 0.8}})),
                  {.instances = 5});
  rig.pool->Submit(4, 1h);
  EXPECT_THAT(rig.RunFor(10min), Each(HoldsAt(5)));
  EXPECT_EQ(rig.pool->calls(Call::kSetDraining) + rig.pool->calls(Call::kLaunch), 0);
}

TEST(Hazards, AnEmptyPoolLaunchesWhenWorkArrives) {
  std::vector<StrategyPtr> all;
  for (const MetricKind kind : {MetricKind::kUtilization, MetricKind::kAverageValue,
                                MetricKind::kValue, MetricKind::kTotalPerInstance}) {
    all.push_back(Track({{.signal = "work", .kind = kind, .target = 100}}));
    all.push_back(Track({{.kind = kind, .load = LoadPart::kBusy}}));
  }
  all.push_back(Burst());
  all.push_back(RateLimit(Target(), {.grow_share = 0.5}));
  all.push_back(Target({.behavior = std::nullopt}));
  for (StrategyPtr& strategy : all) {
    InstanceRig rig({}, std::move(strategy));
    rig.pool->Submit(8);
    rig.pool->SetSignal({"work", 8});
    EXPECT_THAT(rig.Tick(), Grows());
  }
}

TEST(Hazards, ADampedDescentStillReachesZero) {
  const RatePolicy tenth = {RatePolicy::Unit::kPercent, 10, 15s};
  CountRig limited({}, RateLimit(Fixed(0), {.shrink_share = 0.1, .period = 15s}), {.instances = 3});
  CountRig policy(
      {}, Target({.behavior = ScalingBehavior{.shrink = {.window = 0s, .policies = {tenth}}}}),
      {.instances = 3});
  for (CountRig* rig : {&limited, &policy}) {
    EXPECT_THAT(rig->RunFor(45s), ::testing::ElementsAre(ShrinksTo(2), ShrinksTo(1), ShrinksTo(0)));
  }
}

TEST(Hazards, ARestartWaitsOutAWholeWindowBeforeShrinking) {
  for (const int size : {10, 1}) {
    for (StrategyPtr& strategy : WithAWindow()) {
      CountRig rig({.interval = 2s}, std::move(strategy), {.instances = size});
      rig.pool->SetSignal({"work", 0});
      EXPECT_THAT(rig.RunFor(60s), Each(HoldsAt(size)));
      EXPECT_THAT(rig.RunFor(4s), ::testing::Contains(Shrinks()));
    }
  }
}

TEST(Hazards, ARestartMayGrowAtOnce) {
  for (StrategyPtr& strategy : WithAWindow()) {
    CountRig rig({}, std::move(strategy), {.instances = 10});
    rig.pool->SetSignal({"work", 14});
    EXPECT_THAT(rig.Tick(), GrowsTo(14));
  }
}

TEST(Hazards, RestoredStateSparesTheWaitAfterARestart) {
  std::vector<StrategyPtr> second_copies = WithAWindow();
  auto second = second_copies.begin();
  for (StrategyPtr& strategy : WithAWindow()) {
    CountRig rig({.interval = 2s}, std::move(strategy), {.instances = 10});
    rig.pool->SetSignal({"work", 0});
    rig.RunFor(50s);
    const std::string state = rig.controller->Save().value();
    rig.controller = Controller::Create({.interval = 2s}, std::move(*second++), rig.pool).value();
    ASSERT_TRUE(rig.controller->Restore(state).ok());
    EXPECT_THAT(rig.RunFor(20s), ::testing::Contains(Shrinks()));
  }
}

TEST(Hazards, ADecisionShowsTheSignalTheWishAndTheLimit) {
  CountRig rig({}, RateLimit(Track({PerInstance("lag", 100)}), {.grow_share = 1}),
               {.instances = 4});
  rig.pool->SetSignal({"lag", 2200});
  EXPECT_EQ(Explain(rig.Tick()),
            "grow 4 -> 8: lag at 2200, target 100 per instance (wanted 22, held by rate limit)");
  rig.pool->SetSignal({"lag", 800});
  EXPECT_EQ(Explain(rig.TickAfter(15s)), "hold 8: lag at 800, target 100 per instance");
}

TEST(Hazards, HeadroomDoesNotTimeOutAsIdleButTheMaximumWins) {
  for (const SpareOptions& headroom : {SpareOptions{.instances = 2}, {.share = 0.2}}) {
    InstanceRig rig({}, Spare(Backlog({.idle_timeout = 60s}), headroom), {.instances = 10});
    rig.pool->Submit(10, 1h);
    EXPECT_THAT(rig.Tick(), AllOf(GrowsTo(12), Because(Reason::kSpare)));
    EXPECT_THAT(rig.RunFor(10min), Each(HoldsAt(12)));
    ASSERT_TRUE(rig.controller->Update({.max_instances = 11}).ok());
    EXPECT_THAT(rig.Tick(), AllOf(ShrinksTo(11), HeldBy(Guard::kMax)));
  }
}

}  // namespace bellows::strategy_hazards_test
