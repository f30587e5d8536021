#include "bellows/testing/matchers.h"

#include <gtest/gtest-spi.h>

#include "bellows/testing/compare.h"

namespace bellows::testing::matchers_test {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::AnyOf;
using ::testing::Not;

TEST(Matchers, TellDecisionsApart) {
  const Decision grow = {4, 22, 8, {.reason = Reason::kBacklog}, Guard::kRamp};
  const Decision shrink = {9, 8, 8};
  const Decision hold = {.current_instances = 8, .target_instances = 8, .blind = true};
  EXPECT_THAT(
      grow, AllOf(Grows(), GrowsTo(8), Wants(22), HeldBy(Guard::kRamp), Because(Reason::kBacklog)));
  EXPECT_THAT(grow, Not(AnyOf(GrowsTo(22), Shrinks(), ShrinksTo(8), Holds(), HoldsAt(8), Wants(8),
                              HeldBy(Guard::kMax), Because(Reason::kIdle), IsBlind())));
  EXPECT_THAT(shrink, AllOf(Shrinks(), ShrinksTo(8), Not(AnyOf(Grows(), ShrinksTo(9)))));
  EXPECT_THAT(hold, AllOf(Holds(), HoldsAt(8), IsBlind(), Not(AnyOf(GrowsTo(8), HoldsAt(7)))));
}

TEST(Matchers, PrintTheExplanationOnFailure) {
  const Decision grow = {4, 22, 8, {.text = "backlog of {}", .facts = {40}}, Guard::kRamp};
  EXPECT_NONFATAL_FAILURE(
      EXPECT_THAT(grow, GrowsTo(22)),
      "Expected: grows to 22\n  Actual: grow 4 -> 8: backlog of 40 (wanted 22, held by ramp)");
}

// Work for three instances, for ten minutes.
Comparison CompareOnSteadyWork(StrategyPtr strategy, StrategyPtr reference) {
  std::vector<sim::Job> jobs;
  for (sim::Millis time{}; time < 10min; time += 10s) jobs.push_back({time, 30s});
  return Compare(jobs, std::move(strategy), std::move(reference),
                 {.boot_time = 0s, .initial_instances = 3});
}

TEST(Compare, FindsNoDifferenceBetweenEquals) {
  EXPECT_THAT(CompareOnSteadyWork(Fixed(3), Fixed(3)),
              AllOf(DecidesAlike(), IsNoDearer(), HasNoMoreLateJobs(), MeetsTheObjective()));
}

TEST(Compare, NamesTheFirstRoundThatDiffersWithBothReasons) {
  const Comparison run =
      CompareOnSteadyWork(MakeStrategy([rounds = 0](const Snapshot&, const Context&) mutable {
                            return Proposal::Size(++rounds > 4 ? 5 : 3, {.text = "a hunch"});
                          }),
                          Fixed(3));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(run, DecidesAlike()),
                          "they first differ in round 4, at 60s\n"
                          "  strategy:  grow 3 -> 5: a hunch\n"
                          "  reference: hold 3: fixed size");
}

TEST(Compare, JudgesCostAndLateJobsWithinAShare) {
  EXPECT_THAT(CompareOnSteadyWork(Fixed(5), Fixed(4)),
              AllOf(IsNoDearer(0.25), Not(IsNoDearer(0.24)), HasNoMoreLateJobs()));
  EXPECT_THAT(CompareOnSteadyWork(Fixed(2), Fixed(4)),
              AllOf(IsNoDearer(), Not(HasNoMoreLateJobs(1)), Not(MeetsTheObjective())));
}

TEST(Compare, MatchesNothingAfterAFailedRun) {
  const Comparison run = CompareOnSteadyWork(Fixed(3), Fixed(-1));
  EXPECT_THAT(run, Not(AnyOf(DecidesAlike(), HasNoMoreLateJobs(), MeetsTheObjective())));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(run, IsNoDearer()), "the run of the reference failed");
}

}  // namespace bellows::testing::matchers_test
