// The simulator's pool of instances, on which the planner makes every choice.

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/split_mix.h"
#include "sim/engine/small_pool.h"

namespace bellows::instance_pool_test {

using namespace std::chrono_literals;
using sim::Job;
using sim::Millis;
using small_pool::Watch;
using small_pool::Watched;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;

sim::Options Instances(int instances, int slots = 1) {
  sim::Options options = small_pool::SmallPool(instances, slots);
  options.pool_kind = PoolKind::kInstances;
  return options;
}

auto Is(InstanceState state, int busy_slots) {
  return ::testing::AllOf(Field(&Instance::state, state), Field(&Instance::busy_slots, busy_slots));
}

TEST(InstancePool, ListsEachInstanceAsItIsNowWhateverTheLag) {
  sim::Options options = Instances(1, 2);
  options.metric_lag = 2s;
  const Watched run = Watch(std::vector<Job>{{0s, 9s}, {100ms, 100ms}}, {2}, options);
  EXPECT_THAT(run.snapshots.at(1).instances,
              ElementsAre(Is(InstanceState::kReady, 1), Is(InstanceState::kBooting, 0)));
  EXPECT_EQ(run.snapshots.at(1).instances.at(0).jobs_started, 2);
  EXPECT_EQ(run.snapshots.at(3).instances.at(1).state, InstanceState::kReady);
}

TEST(InstancePool, IdleAndBootingVictimsGoInTheSameRound) {
  const Watched run = Watch(std::vector<Job>{{0s, 9s}}, {3, 1}, Instances(2));
  EXPECT_THAT(run.snapshots.at(2).instances, ElementsAre(Is(InstanceState::kReady, 1)));
  EXPECT_EQ(run.score.cost, 9s + 1s + 1s);
}

TEST(InstancePool, ABusyVictimIsPaidForUntilARoundFindsItIdle) {
  const std::vector<Job> jobs = {{0s, 9s}, {0s, 9s}, {0s, 2500ms}, {1500ms, 1s}};
  const Watched run = Watch(jobs, {1}, Instances(2, 2));
  EXPECT_THAT(run.snapshots.at(1).instances,
              UnorderedElementsAre(Is(InstanceState::kReady, 2), Is(InstanceState::kDraining, 1)));
  EXPECT_EQ(run.score.waits.back(), 7500ms) << "the draining instance's free slot is barred";
  EXPECT_EQ(run.score.cost, 10s + 3s);
}

TEST(InstancePool, TheStrategyChoosesTheVictim) {
  // Left to itself, the planner would take the idle second instance.
  const std::vector<std::size_t> first = {0};
  const auto drop_the_first = [&](const Snapshot&, const Context&) {
    Proposal proposal = Proposal::Size(1);
    proposal.victims = first;
    return proposal;
  };
  const std::vector<Job> jobs = {{0s, 4s}, {1s, 5s}};
  const sim::Score score = sim::Simulate(jobs, MakeStrategy(drop_the_first), Instances(2)).value();
  EXPECT_THAT(score.waits, ElementsAre(0s, 0s));
  EXPECT_EQ(score.cost, 4s + 6s);
}

TEST(InstancePool, GrowthTakesBackADrainWithoutABoot) {
  const std::vector<Job> jobs = {{0s, 9s}, {0s, 9s}, {0s, 9s}, {500ms, 1s}};
  const sim::Score score = Watch(jobs, {1, 1, 2}, Instances(2, 2)).score;
  EXPECT_EQ(score.waits.back(), 1500ms);
  EXPECT_EQ(score.launches, 0);
  EXPECT_EQ(score.cost, 2 * 9s);
}

TEST(InstancePool, ACutJobEndsThereAndCountsAsLateOnce) {
  sim::Options options = Instances(1, 2);
  options.pool.drain_timeout = 2s;
  // The third job starts late, at 3 s. The drain begins at 4 s, and cuts it and the first.
  const std::vector<Job> jobs = {{0s, 1h}, {0s, 3s}, {0s, 1h}};
  const sim::Score score = Watch(jobs, {1, 1, 1, 1, 0}, options).score;
  EXPECT_EQ(score.cut_jobs, 2);
  EXPECT_EQ(score.late_jobs, 2);
  EXPECT_FALSE(score.met);
  EXPECT_EQ(score.end, 6s);
  EXPECT_EQ(score.cost, 6s);
}

TEST(InstancePool, CutsOnlyTheVictimsJobsAndScoresNoneOfTheWarmUp) {
  sim::Options options = Instances(2, 2);
  options.pool.drain_timeout = 2s;
  options.warm_up = 1s;
  const std::vector<Job> jobs = {{0s, 5s}, {0s, 4s}, {0s, 1h}, {3s, 2s}};
  const sim::Score score = Watch(jobs, {1}, options).score;
  EXPECT_THAT(score.waits, ElementsAre(0s, 0s, 0s, 1s));
  EXPECT_EQ(score.end, 6s);
  EXPECT_EQ(score.cut_jobs + score.late_jobs, 0);
}

TEST(InstancePool, RefusesABootTimeoutThatLaunchesCannotMeet) {
  sim::Options options = Instances(0);
  options.boot_time = 8min;
  const std::vector<Job> job = {{0s, 1s}};
  EXPECT_THAT(sim::Simulate(job, Fixed(1), options).status().ToString(),
              HasSubstr("boot_timeout is 5min, but must be at least the boot time of 8min"));
  options.pool.boot_timeout = 8min;
  EXPECT_THAT(sim::Simulate(job, Fixed(1), options).value().waits, ElementsAre(8min));
}

TEST(InstancePool, ASlowBootExpiresAndIsReplaced) {
  sim::Options options = Instances(0);
  options.boot_spread = 1;
  options.pool.boot_timeout = 3s;
  const sim::Score score = Watch(std::vector<Job>(50, {0s, 30min}), {50}, options).score;
  EXPECT_EQ(std::ranges::count_if(score.waits, [](Millis wait) { return wait > 3s && wait < 18s; }),
            0)
      << "after the timeout comes the back-off";
  EXPECT_GT(score.launches, 75);
  EXPECT_LT(score.wait.max, 30min);
}

// Whatever happens to the instances, what is listed adds up to the load and to the bill.
TEST(InstancePool, StaysConsistentUnderRandomSizesFailuresAndCuts) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    internal::SplitMix random(seed);
    const auto below = [&](int most) { return static_cast<int>(random.Uniform() * most); };
    std::vector<Job> jobs(300);
    for (Job& job : jobs) job = {Millis(below(60'000)), Millis(1 + below(8000))};
    std::ranges::sort(jobs, {}, &Job::arrival);
    std::vector<int> sizes(80);
    for (int& size : sizes) size = 1 + below(20);
    sim::Options options = Instances(5, 3);
    options.pool.drain_timeout = 3s;
    options.pool.backoff.step = 1s;
    options.boot_spread = 0.5;
    options.failed_launch_share = 0.1;
    options.seed = seed;

    const Watched run = Watch(jobs, sizes, options);
    EXPECT_EQ(run.score.scored_jobs, 300);
    EXPECT_EQ(Watch(jobs, sizes, options).score, run.score);
    Millis bill{};
    for (const Snapshot& snapshot : run.snapshots) {
      int busy_slots = 0;
      int busy_instances = 0;
      for (const Instance& instance : snapshot.instances) {
        const bool ready = instance.state == InstanceState::kReady;
        busy_slots += instance.busy_slots;
        if (ready && instance.busy_slots > 0) ++busy_instances;
        EXPECT_FALSE(ready && instance.busy_slots < 3 && snapshot.load->queued > 0);
        if (&snapshot != &run.snapshots.front()) bill += 1s;
      }
      EXPECT_EQ(snapshot.load->busy_slots, busy_slots) << "seed " << seed;
      EXPECT_EQ(snapshot.load->busy_instances, busy_instances) << "seed " << seed;
    }
    // No snapshot shows the time after the last round.
    EXPECT_GE(run.score.cost, bill) << "seed " << seed;
    EXPECT_LE(run.score.cost, bill + 40s) << "seed " << seed;
  }
}

}  // namespace bellows::instance_pool_test
