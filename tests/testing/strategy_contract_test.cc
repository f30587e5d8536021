// Each check of the contract fails for a strategy with the flaw that it looks for.

#include "bellows/testing/strategy_contract.h"

#include <algorithm>
#include <utility>

#include "testing/failing.h"

namespace bellows::testing::strategy_contract_test {

using namespace std::chrono_literals;

template <typename Function>
StrategyContract For(Function propose) {
  return {.make = [propose] { return MakeStrategy(propose); },
          .add_signals =
              [](Snapshot& pool) {
                pool.signals.push_back({"one", 1});
              },
          .pool = {.max_instances = 40, .interval = 1min},
          .patience = 20min,
          .heavy_load_instances = 8};
}

// `size` maps the jobs and the current size to a size, and may keep state.
template <typename Size>
StrategyContract Sizing(Size size) {
  return For([size](const Snapshot& pool, const Context& context) mutable {
    const Reading<Load> load = ReadLoad(pool, context);
    if (!load.value) return Proposal::Unknown(load.problem);
    const int jobs =
        internal::ToCount(internal::AddCounts(load.value->busy_slots, load.value->queued));
    return Proposal::Size(size(std::min(jobs, 1000), context.current_instances));
  });
}

BELLOWS_STRATEGY_CONTRACT(SoundStrategy, {Sizing([](int jobs, int) { return jobs; })});

TEST(StrategyContract, CatchesStateSharedBetweenStrategies) {
  int calls = 0;
  EXPECT_TRUE(
      FailsSaying(IsDeterministic(Sizing([&](int jobs, int) { return jobs + ++calls / 20; })),
                  "round 0 differs"));
}

TEST(StrategyContract, CatchesMissingInputReadAsZeroOrThrownAbout) {
  EXPECT_TRUE(FailsSaying(SurvivesMissingInput(For([](const Snapshot& pool, const Context&) {
                            const Load load = pool.load.value_or(Load{});
                            return Proposal::Size(static_cast<int>(load.busy_slots + load.queued));
                          })),
                          "shrank the pool while load and signals were absent\n  shrink 8 -> 0"));
  EXPECT_TRUE(FailsSaying(SurvivesMissingInput(For([](const Snapshot& pool, const Context&) {
                            return Proposal::Size(static_cast<int>(pool.load.value().busy_slots));
                          })),
                          "bad optional access"));
}

TEST(StrategyContract, CatchesStaleAndBadSamplesTakenAtFaceValue) {
  EXPECT_TRUE(FailsSaying(SurvivesMissingInput(For([](const Snapshot& pool, const Context&) {
                            if (!pool.load) return Proposal::Unknown();
                            return Proposal::Size(static_cast<int>(pool.load->busy_slots));
                          })),
                          "were stale"));
  EXPECT_TRUE(FailsSaying(SurvivesMissingInput(For([](const Snapshot& pool, const Context&) {
                            if (pool.signals.empty() || pool.signals[0].age > 1min) {
                              return Proposal::Unknown();
                            }
                            return Proposal::Size(pool.signals[0].value > 0 ? 2 : 0);
                          })),
                          "not a number"));
}

TEST(StrategyContract, CatchesACountThatWraps) {
  EXPECT_TRUE(FailsSaying(SurvivesAbsurdInput(For([](const Snapshot& pool, const Context&) {
                            return Proposal::Size(static_cast<int>(pool.load->queued));
                          })),
                          "negative size"));
  EXPECT_TRUE(FailsSaying(SurvivesAbsurdInput(For([](const Snapshot& pool, const Context&) {
                            const std::int64_t jobs =
                                std::max(pool.load->busy_slots, pool.load->queued);
                            return Proposal::Size(static_cast<std::uint16_t>(jobs));
                          })),
                          "shrank the pool with 2147483648 jobs queued"));
}

TEST(StrategyContract, CatchesAnAverageThatNeverRecovers) {
  EXPECT_TRUE(FailsSaying(SurvivesAbsurdInput(Sizing([sum = 0, rounds = 0](int jobs, int) mutable {
                            return (sum += jobs) / ++rounds;
                          })),
                          "did not recover"));
}

TEST(StrategyContract, CatchesAWindUpInEitherDirection) {
  EXPECT_TRUE(FailsSaying(DoesNotWindUpWhilePaused(Sizing([level = 2](int jobs, int size) mutable {
                            return level = jobs > size ? level + 1 : jobs;
                          })),
                          "overshot after a pause"));
  EXPECT_TRUE(FailsSaying(DoesNotWindUpWhilePaused(Sizing([level = 2](int jobs, int size) mutable {
                            return level = jobs < size ? std::max(level - 1, 0) : jobs;
                          })),
                          "undershot after a pause"));
}

TEST(StrategyContract, CatchesFlapping) {
  EXPECT_TRUE(FailsSaying(SettlesUnderSteadyLoad(Sizing([](int jobs, int size) {
                            return jobs >= size ? size + 1 : size - 1;
                          })),
                          "more changes under a steady load"));
}

TEST(StrategyContract, CatchesAPoolThatStaysTooSmall) {
  EXPECT_TRUE(FailsSaying(GrowsUnderOverload(Sizing([](int jobs, int) { return jobs / 2; })),
                          "it has 4 instances for a load that fills 8"));
}

TEST(StrategyContract, CatchesARatchet) {
  EXPECT_TRUE(FailsSaying(
      GivesCapacityBack(Sizing([](int jobs, int size) { return std::max(jobs, size); })),
      "it keeps 8 of 8 instances"));
}

TEST(StrategyContract, CatchesStateThatIsNotSaved) {
  EXPECT_TRUE(FailsSaying(RestoresItsState(Sizing([before = 0](int jobs, int) mutable {
                            return std::max(jobs, std::exchange(before, jobs));
                          })),
                          "differs"));
}

TEST(StrategyContract, CatchesAVictimThatIsNotListed) {
  EXPECT_TRUE(FailsSaying(IsDeterministic(For([](const Snapshot&, const Context&) {
                            static constexpr std::array<std::size_t, 1> kVictims = {99};
                            return Proposal{.victims = kVictims};
                          })),
                          "victim 99"));
}

TEST(StrategyContract, SaysWhatIsWrongWithItsOptions) {
  EXPECT_TRUE(FailsSaying(IsDeterministic({}), "make is null"));
  EXPECT_TRUE(FailsSaying(RestoresItsState({}), "make is null"));
  EXPECT_TRUE(
      FailsSaying(GrowsUnderOverload({.make = [] { return Fixed(-1); }}), "instances is -1"));
  EXPECT_TRUE(FailsSaying(
      GrowsUnderOverload({.make = [] { return Fixed(1); }, .pool = {.interval = 0s}}), "interval"));
}

}  // namespace bellows::testing::strategy_contract_test
