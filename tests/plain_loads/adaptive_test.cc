// What `adaptive` promises on any plain load, at its defaults and on both kinds of pool.

#include <gtest/gtest.h>

#include <chrono>
#include <cstddef>
#include <iostream>
#include <vector>

#include "bellows/sim/shapes.h"
#include "bench/quality/judge.h"
#include "bench/quality/markdown.h"
#include "bench/quality/plain_loads.h"

namespace bellows::quality::adaptive_test {

using namespace std::chrono_literals;

const std::vector<Condition> kBothKinds = {kAsGiven, kPoolOfInstances};

class AdaptiveOnPlainLoads : public ::testing::Test {
 protected:
  void SetUp() override {
#ifndef __OPTIMIZE__
    GTEST_SKIP() << "takes too long without optimisation";
#endif
  }
};

TEST_F(AdaptiveOnPlainLoads, MeetsTheObjectiveForAboutThePeersCost) {
  constexpr int kMostMisses = 3;
  constexpr double kMostSpent = 1.5;
  constexpr double kMostMeanCost = 1.0;
  constexpr double kMostCost = 1.3;
  constexpr double kMostMeanLaunches = 1.5;
  constexpr double kMostLaunchesIfFlat = 3;

  const std::vector<Workload> loads =
      PlainLoads({.pools_per_shape = 3, .most_jobs = 100'000, .most_rounds = 125'000}).value();
  // Only a fixed size and target, since burst takes long to tune and is seldom much cheaper.
  const PeerGrid grid = {.floor_percents_of_fixed = {70}, .hold_seconds = {0, 300}};
  const std::vector<Result> results =
      Judge(loads, {.grid = grid, .conditions = kBothKinds}).value();

  for (std::size_t kind = 0; kind < kBothKinds.size(); ++kind) {
    SCOPED_TRACE(kBothKinds[kind].name);
    for (const Result& result : results) {
      EXPECT_LE(result.Spent(kind), kMostSpent) << result.name;
      EXPECT_LE(result.CostOverPeer(kind), kMostCost) << result.name;
      if (result.name.starts_with("flat")) {
        EXPECT_LE(result.LaunchesOverPeer(kind), kMostLaunchesIfFlat) << result.name;
      }
    }
    const Summary summary = Summarize(results, kind);
    EXPECT_LE(summary.loads - summary.met, kMostMisses);
    EXPECT_LE(summary.cost, kMostMeanCost);
    EXPECT_LE(summary.launches, kMostMeanLaunches);
    std::cout << kBothKinds[kind].name << ":\n" << ResultTable(results, kind) << '\n';
  }
  std::cout << SummaryTable(results, kBothKinds);
}

// A shortfall of a few percent builds a long queue within one boot, which tempts a strategy to
// launch far too many, cancel them, and start over.
TEST_F(AdaptiveOnPlainLoads, RestsUnderAConstantHundredJobsASecond) {
  const std::vector<sim::Job> jobs = sim::MakeJobs({.shape = sim::Shape::kSteady,
                                                    .span = 5h,
                                                    .base_jobs_per_second = 100,
                                                    .mean_duration = 5s})
                                         .value();
  const sim::Options options = {
      .pool = {.min_instances = 1, .max_instances = 1000, .slots_per_instance = 4},
      .warm_up = 10min};
  for (const Condition& kind : kBothKinds) {
    SCOPED_TRACE(kind.name);
    const sim::Score score = RunAdaptive(jobs, options, kind).value();
    EXPECT_TRUE(score.met) << score.late_share() << " of the jobs were late";
    EXPECT_LE(score.cost_over_bound(), 1.15);
    EXPECT_LE(score.launches, 100);
  }
}

}  // namespace bellows::quality::adaptive_test
