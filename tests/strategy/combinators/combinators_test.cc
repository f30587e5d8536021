#include "bellows/strategy/combinators.h"

#include "bellows/testing/matchers.h"
#include "support/rig.h"

namespace bellows::combinators_test {

using namespace std::chrono_literals;
using namespace bellows::testing;
using support::CountRig;
using support::Follow;
using ::testing::AllOf;
using ::testing::Each;

StrategyPtr Always(const Proposal& proposal) {
  return MakeStrategy([proposal](const Snapshot&, const Context&) { return proposal; });
}

Decision FirstDecision(StrategyPtr strategy, int instances) {
  return CountRig({}, std::move(strategy), {.instances = instances}).Tick();
}

TEST(Max, TakesTheLargestAndSkipsAbstentions) {
  EXPECT_THAT(FirstDecision(Max(Fixed(3), Always(Proposal::Abstain()), Fixed(7)), 10),
              ShrinksTo(7));
  EXPECT_THAT(FirstDecision(Max(Always(Proposal::Abstain())), 10),
              AllOf(Holds(), Because(Reason::kNoOpinion)));
}

TEST(Max, OnlyGrowsWhileOneIsBlind) {
  EXPECT_THAT(FirstDecision(Max(Always(Proposal::Unknown()), Fixed(15)), 10), GrowsTo(15));
  EXPECT_THAT(FirstDecision(Max(Fixed(4), Always(Proposal::Unknown())), 10),
              AllOf(HoldsAt(10), IsBlind()));
}

std::vector<StrategyPtr> UnderEachCombinator(const std::function<StrategyPtr()>& make) {
  std::vector<StrategyPtr> all;
  all.push_back(Max(Fixed(2), make()));
  all.push_back(Stabilize(make(), {.shrink_window = 0s}));
  all.push_back(RateLimit(make(), {.shrink_instances = 2}));
  all.push_back(Spare(make(), {.instances = 2}));
  all.push_back(Aligned(make(), {.units = 2}));
  all.push_back(ScaleToZero(make(), {.active_instances = 2}));
  return all;
}

TEST(Combinators, PassOnVictims) {
  static constexpr std::array<std::size_t, 2> kVictims = {0, 2};
  Proposal picky = Proposal::Size(2);
  picky.victims = kVictims;
  for (StrategyPtr& strategy : UnderEachCombinator([&] { return Always(picky); })) {
    support::InstanceRig rig({}, std::move(strategy), {.instances = 4});
    rig.RunFor(30s);
    EXPECT_THAT(rig.ids(InstanceState::kReady), ::testing::ElementsAre("i2", "i4"));
  }
}

TEST(Combinators, NeverShrinkABlindPool) {
  for (StrategyPtr& strategy : UnderEachCombinator([] { return Always(Proposal::Unknown()); })) {
    CountRig rig({.interval = 1min}, std::move(strategy), {.instances = 4});
    EXPECT_THAT(rig.RunFor(10min), Each(AllOf(HoldsAt(4), IsBlind())));
  }
}

TEST(Combinators, PassOnBadOptionsAndRefuseNull) {
  constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;
  for (const StrategyPtr& strategy : UnderEachCombinator([] { return Fixed(-1); })) {
    EXPECT_TRUE(support::FailsWith(strategy->Check(), kInvalid, "fixed: instances is -1"));
  }
  for (const StrategyPtr& strategy : UnderEachCombinator([] { return StrategyPtr(); })) {
    EXPECT_TRUE(support::FailsWith(strategy->Check(), kInvalid, "strategy is null"));
  }
  const StrategyPtr all_bad = ScaleToZero(
      Aligned(Spare(RateLimit(Stabilize(Max({}), {.grow_window = -1s}), {.shrink_share = 2}),
                    {.instances = -1}),
              {.units = 0}),
      {.idle_instances = 1});
  EXPECT_EQ(std::string(all_bad->Check().message()),
            "scale_to_zero: active_instances is 1, but must be above 1; aligned: units is 0, but "
            "must be at least 1; spare: instances is -1, but must be at least 0; rate_limit: "
            "shrink_share is 200%, but must be from 0% to 100%; stabilize: grow_window is -1s, but "
            "must be at least 0s; max: strategies is empty, but must be one or more");
}

TEST(Stabilize, MovesOnlyAsFarAsTheWholeWindowAgrees) {
  int wish = 9;
  CountRig rig({}, Stabilize(Follow(wish), {.grow_window = 30s, .shrink_window = 1min}),
               {.instances = 4});
  EXPECT_THAT(rig.RunFor(30s), Each(AllOf(HoldsAt(4), Wants(9), HeldBy(Guard::kStabilization))));
  wish = 20;
  EXPECT_THAT(rig.Tick(), GrowsTo(9));
  wish = 6;
  rig.TickAfter(15s);
  wish = 2;
  EXPECT_THAT(rig.TickAfter(30s), HoldsAt(9));
  EXPECT_THAT(rig.TickAfter(15s), ShrinksTo(6));
  EXPECT_THAT(rig.TickAfter(15s), ShrinksTo(2));
}

TEST(Stabilize, WatchesAfreshAfterAGapOrALongBlindSpell) {
  int wish = 8;
  CountRig rig({}, Stabilize(Follow(wish), {.shrink_window = 1min}), {.instances = 8});
  rig.RunFor(1min);
  wish = 1;
  EXPECT_THAT(rig.TickAfter(1h), HoldsAt(8));
  wish = -1;
  rig.RunFor(2min);
  wish = 1;
  EXPECT_THAT(rig.RunFor(1min), Each(HoldsAt(8)));
  EXPECT_THAT(rig.Tick(), ShrinksTo(1));
}

TEST(RateLimit, IsTheSameAtAnyTickRate) {
  for (const Duration interval : {1s, 15s, 60s}) {
    CountRig rig({.interval = interval}, RateLimit(Fixed(0), {.shrink_instances = 2}),
                 {.instances = 10});
    rig.RunFor(3min);
    EXPECT_EQ(rig.pool->size(), 4);
  }
}

TEST(RateLimit, GivesNoCreditForGrowthOrForAPause) {
  int wish = 30;
  CountRig rig({}, RateLimit(Follow(wish), {.shrink_instances = 2}), {.instances = 10});
  EXPECT_THAT(rig.Tick(), GrowsTo(30));
  wish = 0;
  EXPECT_THAT(rig.TickAfter(15s), ShrinksTo(28));
  rig.controller->Pause();
  rig.RunFor(10min);
  rig.controller->Resume();
  EXPECT_THAT(rig.Tick(), ShrinksTo(26));
}

TEST(RateLimit, AllowsTheLargerOfItsLimits) {
  const RateLimitOptions limits = {.grow_instances = 4, .grow_share = 0.1};
  EXPECT_THAT(FirstDecision(RateLimit(Fixed(99), limits), 10), GrowsTo(14));
  EXPECT_THAT(FirstDecision(RateLimit(Fixed(99), limits), 70), GrowsTo(77));
  EXPECT_THAT(FirstDecision(RateLimit(Fixed(99), {.grow_instances = 0}), 3), HoldsAt(3));
}

TEST(Spare, CountsInstancesRatherThanSlots) {
  CountRig rig({.slots_per_instance = 4}, Spare(Fixed(0)),
               {.instances = 8, .slots_per_instance = 4});
  rig.pool->SetDemand(9);
  EXPECT_EQ(Explain(rig.Tick()), "shrink 8 -> 4: 3 busy and 1 spare");
}

TEST(Aligned, MovesToASizeThatSuitsTheUnitsAndStays) {
  CountRig rig({}, Aligned(Fixed(60), {.units = 200}), {.instances = 10});
  EXPECT_THAT(rig.Tick(), AllOf(GrowsTo(67), Wants(60), HeldBy(Guard::kAlignment)));
  EXPECT_THAT(rig.RunFor(1min), Each(HoldsAt(67)));
  EXPECT_THAT(FirstDecision(Aligned(Fixed(0), {.units = 200}), 10), ShrinksTo(0));
}

TEST(Aligned, WidensASmallStepDownButNotPastTheWishOrTheDataFloor) {
  const auto from_twelve = [](int wish, int floor) {
    CountRig rig({}, Aligned(RateLimit(Fixed(wish), {.shrink_instances = 1}), {.units = 12}),
                 {.instances = 12});
    rig.pool->EditSnapshots([floor](Snapshot& pool) { pool.data_floor_instances = floor; });
    return rig.Tick();
  };
  EXPECT_THAT(from_twelve(2, 0), ShrinksTo(6));
  EXPECT_THAT(from_twelve(7, 0), HoldsAt(12));
  EXPECT_THAT(from_twelve(2, 11), HoldsAt(12));
}

TEST(Aligned, DoesNotWidenAStepPastAFloorInsideIt) {
  const auto stepping = [] { return RateLimit(Fixed(2), {.shrink_instances = 1}); };
  for (const int floor : {10, 5}) {
    std::array floored = {Max(stepping(), Fixed(floor)), Spare(stepping(), {.instances = floor}),
                          ScaleToZero(stepping(), {.active_instances = floor})};
    for (StrategyPtr& strategy : floored) {
      EXPECT_THAT(FirstDecision(Aligned(std::move(strategy), {.units = 12}), 12),
                  floor == 10 ? HoldsAt(12) : ShrinksTo(6));
    }
  }
}

TEST(ScaleToZero, WakesAboveTheThresholdAndSleepsAfterTheTimeout) {
  CountRig rig({}, ScaleToZero(Fixed(5), {.triggers = {{"lag", 10}}, .idle_timeout = 1min}));
  rig.pool->SetSignal({"lag", 10});
  EXPECT_THAT(rig.RunFor(2min), Each(AllOf(HoldsAt(0), Because(Reason::kInactive))));
  rig.pool->SetSignal({"lag", 11});
  EXPECT_THAT(rig.Tick(), GrowsTo(5));
  rig.pool->SetSignal({"lag", 0});
  EXPECT_THAT(rig.RunFor(1min), Each(HoldsAt(5)));
  EXPECT_EQ(Explain(rig.Tick()), "shrink 5 -> 0: inactive for 60s");
}

TEST(ScaleToZero, HasOneFloorAwakeAndAnotherAsleep) {
  CountRig rig({}, ScaleToZero(Fixed(0), {.active_instances = 4, .idle_instances = 1}));
  EXPECT_THAT(rig.Tick(), GrowsTo(1));
  rig.pool->Submit(1, 20s);
  EXPECT_THAT(rig.TickAfter(15s), AllOf(GrowsTo(4), Because(Reason::kActivated)));
  EXPECT_THAT(rig.RunFor(5min), Each(HoldsAt(4)));
  rig.RunFor(1min);
  EXPECT_EQ(rig.pool->size(), 1);
}

TEST(ScaleToZero, StaysAwakeForAnUnreadableTriggerAndForJobsBetweenRounds) {
  CountRig blind({}, ScaleToZero(Fixed(0), {.triggers = {{}, {"lag"}}}), {.instances = 2});
  EXPECT_THAT(blind.RunFor(10min), Each(AllOf(HoldsAt(2), IsBlind())));

  CountRig busy({}, ScaleToZero(Fixed(0), {.idle_timeout = 30s}), {.instances = 1});
  for (int round = 0; round < 8; ++round) {
    busy.pool->Submit(1, 1s);
    EXPECT_THAT(busy.TickAfter(15s), HoldsAt(1));
  }
}

TEST(ScaleToZero, ObeysAPauseInOneDirection) {
  CountRig rig({.paused = Paused::kGrowing}, ScaleToZero(Fixed(1)));
  rig.pool->Submit(1);
  EXPECT_THAT(rig.Tick(), AllOf(HoldsAt(0), HeldBy(Guard::kPause)));
}

}  // namespace bellows::combinators_test
