// Boots that vary, and launches that fail.

#include <gmock/gmock.h>

#include <algorithm>
#include <vector>

#include "sim/engine/small_pool.h"

namespace bellows::launches_test {

using namespace std::chrono_literals;
using sim::Job;
using small_pool::SmallPool;
using small_pool::Watch;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Ge;
using ::testing::Le;

// Each job waits for an instance of its own, so the waits are the times at which those join.
sim::Score LaunchAThousand(sim::Options options) {
  options.pool.max_instances = 1000;
  return sim::Simulate(std::vector<Job>(1000, {0s, 2min}), Fixed(1000), options).value();
}

TEST(Launches, BootsAreSpreadEvenlyAndFollowTheSeed) {
  sim::Options options = SmallPool(0);
  options.boot_spread = 0.5;
  const sim::Score score = LaunchAThousand(options);
  EXPECT_THAT(score.waits.front(), AllOf(Ge(1500ms), Le(1520ms)));
  EXPECT_THAT(score.wait.p50, AllOf(Ge(2850ms), Le(3150ms)));
  EXPECT_THAT(score.wait.max, AllOf(Ge(4480ms), Le(4500ms)));
  EXPECT_EQ(LaunchAThousand(options), score);
  options.seed = 2;
  EXPECT_NE(LaunchAThousand(options).waits, score.waits);
}

TEST(Launches, ShrinkingCancelsTheNewestBootThoughItWouldEndSooner) {
  const std::vector<Job> job = {{0s, 1s}};
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    sim::Options options = SmallPool(0);
    options.boot_time = 1min;
    options.boot_spread = 0.9;
    options.seed = seed;
    EXPECT_EQ(Watch(job, {1, 9, 1}, options).score.waits, Watch(job, {1}, options).score.waits);
  }
}

TEST(Launches, TheGivenShareFails) {
  sim::Options options = SmallPool(0);
  options.failed_launch_share = 0.2;
  const sim::Score score = LaunchAThousand(options);
  EXPECT_THAT(std::ranges::count(score.waits, 3s), AllOf(Ge(760), Le(840)));
  EXPECT_THAT(score.launches, AllOf(Ge(1200), Le(1300)));
}

// With this seed the first launch fails, and the second does not.
sim::Options OneFailure() {
  sim::Options options = SmallPool(0);
  options.failed_launch_share = 0.5;
  options.seed = 21;
  return options;
}

TEST(Launches, APoolWithOnlyACountReplacesAFailureAtOnce) {
  const small_pool::Watched run = Watch(std::vector<Job>{{0s, 1s}}, {1}, OneFailure());
  EXPECT_THAT(run.score.waits, ElementsAre(6s));
  EXPECT_EQ(run.score.launches, 2);
  EXPECT_EQ(run.score.cost, 7s);
  EXPECT_EQ(run.snapshots.at(3).requested_instances, 1);
  EXPECT_EQ(run.snapshots.at(3).ready_instances, 0);
}

TEST(Launches, APoolOfInstancesListsAFailureAndThePlannerBacksOff) {
  sim::Options options = OneFailure();
  options.pool_kind = PoolKind::kInstances;
  options.pool.backoff.step = 10s;
  const small_pool::Watched run = Watch(std::vector<Job>{{0s, 1s}}, {1}, options);
  EXPECT_EQ(run.snapshots.at(2).instances.at(0).state, InstanceState::kBooting);
  EXPECT_EQ(run.snapshots.at(3).instances.at(0).state, InstanceState::kFailed);
  EXPECT_TRUE(run.snapshots.at(4).instances.empty());
  EXPECT_THAT(run.score.waits, ElementsAre(3s + 10s + 3s));
  EXPECT_EQ(run.score.launches, 2);
  EXPECT_EQ(run.score.cost, 7s);
}

}  // namespace bellows::launches_test
