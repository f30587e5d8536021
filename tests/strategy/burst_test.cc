#include "bellows/strategy/burst.h"

#include "bellows/rules/burst.h"
#include "bellows/testing/matchers.h"
#include "support/rig.h"

namespace bellows::burst_test {

using namespace std::chrono_literals;
using namespace bellows::testing;
using support::CountRig;
using ::testing::AllOf;
using ::testing::Each;

// The load in each ten seconds.
const std::vector<double> kStory = {30, 30, 40, 45, 40, 200, 320, 90, 60, 60, 60, 50,
                                    50, 40, 20, 20, 10, 10,  0,   0,  0,  0,  0,  0};

std::vector<int> SizesEveryTenSeconds(Duration interval) {
  CountRig rig({.interval = interval}, Burst({.signal = "requests", .target = 10}),
               {.instances = 3});
  rig.pool->SetSignal({"requests", kStory.front()});
  rig.Tick();
  std::vector<int> sizes;
  for (const double load : kStory) {
    rig.pool->SetSignal({"requests", load});
    for (Duration passed{}; passed < 10s; passed += interval) rig.TickAfter(interval);
    sizes.push_back(rig.pool->size());
  }
  return sizes;
}

TEST(Burst, GivesTheRulesAnswersAtAnyTickRate) {
  const BurstRuleOptions options = {.target = 10};
  BurstState state;
  int size = 3;
  Time now;
  StartBurst(state, size, now);
  RecordBurstLoad(options, state, kStory.front(), now);
  std::vector<int> expected;
  for (const double load : kStory) {
    for (int second = 1; second <= 10; ++second) {
      RecordBurstLoad(options, state, load, now += 1s);
      if (second % 2 == 0) size = DecideBurst(options, state, size, now).value().instances;
    }
    expected.push_back(size);
  }
  ASSERT_EQ(*std::max_element(expected.begin(), expected.end()), 32);
  ASSERT_EQ(expected.back(), 0);

  for (const Duration interval : {250ms, 400ms, 1000ms, 2000ms}) {
    EXPECT_EQ(SizesEveryTenSeconds(interval), expected) << Seconds(interval).count() << "s";
  }
  // The pool grows only in a round, so with slower ones a panic can end a round later.
  for (const Duration interval : {2500ms, 5000ms, 10000ms}) {
    const std::vector<int> sizes = SizesEveryTenSeconds(interval);
    for (std::size_t i = 1; i < sizes.size(); ++i) {
      EXPECT_THAT(sizes[i], ::testing::AnyOf(expected[i], std::max(expected[i], expected[i - 1])));
    }
  }
}

TEST(Burst, SeesWorkBetweenRoundsInTheTotals) {
  CountRig rig({.interval = 30s}, Burst(), {.instances = 14});
  for (int round = 0; round < 12; ++round) {
    rig.Tick();
    rig.pool->Submit(7, 15s);
    rig.pool->Advance(30s);
  }
  EXPECT_THAT(rig.Tick(), AllOf(HoldsAt(6), Because(Reason::kAverageLoad)));
}

TEST(Burst, PanicsAndExplainsIt) {
  CountRig rig({}, Burst({.signal = "requests", .target = 10}), {.instances = 1});
  rig.pool->SetSignal({"requests", 10});
  rig.RunFor(2min);
  rig.pool->SetSignal({"requests", 200});
  EXPECT_EQ(Explain(rig.Tick()),
            "grow 1 -> 20: panic, load of 200 over 6s, target 10 per instance");
}

TEST(Burst, WakesAtOnceBetweenTwoDecisions) {
  CountRig rig({.interval = 100ms}, Burst({.activation_instances = 3}));
  EXPECT_THAT(rig.Tick(), HoldsAt(0));
  rig.pool->Submit(1);
  EXPECT_THAT(rig.TickAfter(100ms), GrowsTo(3));
}

TEST(Burst, DoesNotTakeAnOutageForLowLoad) {
  for (const Duration outage : {45s, 600s}) {
    CountRig rig({}, Burst({.signal = "requests", .target = 10}), {.instances = 10});
    rig.pool->SetSignal({"requests", 100});
    rig.RunFor(2min);
    rig.pool->RemoveSignal("requests");
    EXPECT_THAT(rig.RunFor(outage - 15s), Each(AllOf(IsBlind(), Holds())));
    rig.pool->SetSignal({"requests", 0});
    EXPECT_THAT(rig.Tick(), HoldsAt(10));
  }
}

TEST(Burst, NamesEveryBadOption) {
  EXPECT_EQ(std::string(Burst({.stable_window = 6500ms, .panic_window = 7s, .max_shrink_rate = 1})
                            ->Check()
                            .message()),
            "burst: stable_window is 6.5s, but must be whole seconds; panic_window is 7s, but must "
            "be from 1s to 6.5s; max_shrink_rate is 1, but must be above 1");
  EXPECT_FALSE(Burst({.stable_window = Duration::max()})->Check().ok());
}

}  // namespace bellows::burst_test
