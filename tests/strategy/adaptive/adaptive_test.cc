// The adaptive strategy as a whole: in the simulator, and on fake pools.

#include "bellows/strategy/adaptive.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "bellows/control/controller.h"
#include "bellows/model/explain.h"
#include "bellows/sim/scenario.h"
#include "bellows/sim/shapes.h"
#include "bellows/sim/simulator.h"
#include "bellows/testing/fake_pool.h"

namespace bellows::adaptive_test {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;

// Six hours in which the demand rises and falls between 10 and 60 slots.
const std::vector<sim::Job>& Waves() {
  static const std::vector<sim::Job> jobs =
      sim::MakeJobs(
          {.span = 6h, .period = 6h, .base_jobs_per_second = 1.0 / 6, .mean_duration = 1min})
          .value();
  return jobs;
}

sim::Options WavePool() {
  return {.pool = {.min_instances = 1, .slots_per_instance = 2, .interval = 10s}, .warm_up = 30min};
}

// The strategy behind a host that passes on less, or other, than the simulator knows.
StrategyPtr Behind(std::function<void(Load&, Time)> host) {
  return MakeStrategy([host = std::move(host), adaptive = Adaptive({.boot_time = 1min})](
                          Snapshot snapshot, const Context& context) {
    host(*snapshot.load, context.now.steady);
    return adaptive->Propose(snapshot, context);
  });
}

const sim::Score& Reference() {
  static const sim::Score score =
      sim::Simulate(Waves(), Adaptive({.boot_time = 1min}), WavePool()).value();
  return score;
}

void ExpectLikeTheReference(const absl::StatusOr<sim::Score>& score, double tolerance) {
  ASSERT_TRUE(score.ok()) << score.status();
  EXPECT_TRUE(score->met) << score->late_share();
  EXPECT_NEAR(score->cost_over_bound() / Reference().cost_over_bound(), 1, tolerance);
}

TEST(Adaptive, MeetsTheObjectiveForLessThanAFixedSizeThatMisses) {
  EXPECT_TRUE(Reference().met);
  const sim::Score fixed = sim::Simulate(Waves(), Fixed(31), WavePool()).value();
  EXPECT_FALSE(fixed.met);
  EXPECT_LT(Reference().cost, fixed.cost * 0.85);
}

TEST(Adaptive, ALaxerObjectiveCostsLess) {
  sim::Options options = WavePool();
  options.objective = {.wait = 1min, .late_share = 0.05};
  const auto lax = sim::Simulate(Waves(), Adaptive({options.objective, 1min}), options);
  EXPECT_TRUE(lax->met);
  EXPECT_LT(lax->cost, Reference().cost * 0.9);
}

TEST(Adaptive, LearnsTheBootTime) {
  ExpectLikeTheReference(sim::Simulate(Waves(), Adaptive(), WavePool()), 0.02);
}

TEST(Adaptive, WorksAHundredTimesFaster) {
  std::vector<sim::Job> jobs = Waves();
  for (sim::Job& job : jobs) job = {job.arrival / 100, job.duration / 100 + 1ms};
  sim::Options options = WavePool();
  options.pool.interval /= 100;
  options.boot_time /= 100;
  options.warm_up /= 100;
  options.objective.wait /= 100;
  ExpectLikeTheReference(sim::Simulate(jobs, Adaptive({options.objective}), options), 0.03);
}

TEST(Adaptive, WorksAtOtherTickRates) {
  for (const Duration interval : {1s, 90s}) {
    sim::Options options = WavePool();
    options.pool.interval = interval;
    ExpectLikeTheReference(sim::Simulate(Waves(), Adaptive({.boot_time = 1min}), options), 0.1);
  }
}

TEST(Adaptive, WorksFromBusyAndQueuedAlone) {
  const auto bare = [](Load& load, Time /*now*/) { load = {load.busy_slots, load.queued}; };
  ExpectLikeTheReference(sim::Simulate(Waves(), Behind(bare), WavePool()), 0.1);
}

TEST(Adaptive, WorksIfOnlyArrivalsAreCounted) {
  const auto some = [](Load& load, Time /*now*/) { load.totals = {load.totals->arrivals}; };
  ExpectLikeTheReference(sim::Simulate(Waves(), Behind(some), WavePool()), 0.05);
}

TEST(Adaptive, WorksWithTotalsThatResetEveryTenMinutes) {
  const auto resetting = [base = LoadTotals{}](Load& load, Time now) mutable {
    LoadTotals& totals = *load.totals;
    if (now.time_since_epoch() % 10min == 0s) base = totals;
    totals = {.arrivals = totals.arrivals - base.arrivals,
              .late_starts = totals.late_starts - base.late_starts,
              .busy_time = totals.busy_time - base.busy_time,
              .queued_time = totals.queued_time - base.queued_time};
  };
  ExpectLikeTheReference(sim::Simulate(Waves(), Behind(resetting), WavePool()), 0.05);
}

TEST(Adaptive, WorksWithLoadThatIsMeasuredLessOftenThanItIsRead) {
  const auto cached = [last = Load{}](Load& load, Time now) mutable {
    const Duration age = now.time_since_epoch() % 30s;
    if (age == 0s) last = load;
    load = last;
    load.age = age;
  };
  ExpectLikeTheReference(sim::Simulate(Waves(), Behind(cached), WavePool()), 0.1);
}

TEST(Adaptive, HoldsASteadySizeThroughBurstsFasterThanABoot) {
  const std::vector<sim::Job> jobs = sim::MakeJobs({.shape = sim::Shape::kBursts,
                                                    .span = 2h,
                                                    .period = 3min,
                                                    .base_jobs_per_second = 0.1,
                                                    .peak_jobs_per_second = 8,
                                                    .mean_duration = 5s})
                                         .value();
  const sim::Score score = sim::Simulate(jobs, Adaptive({.boot_time = 1min}), WavePool()).value();
  EXPECT_TRUE(score.met);
  EXPECT_LT(score.launches, 10) << "in 30 bursts";
}

TEST(Adaptive, ScalesToZeroBetweenJobsThatCanWaitForABoot) {
  std::vector<sim::Job> jobs;
  for (sim::Millis time{}; time < 10h; time += 20min) jobs.push_back({time, 30s});
  const sim::Options options = {.objective = {.wait = 5min}};
  const auto score = sim::Simulate(jobs, Adaptive({options.objective, 1min}), options);
  EXPECT_EQ(score->late_jobs, 0);
  EXPECT_LT(score->cost, 10h / 3);
}

// The long traces take too long without optimisation; docs/results.md has them all.
TEST(Adaptive, MeetsTheShortRealScenariosForAboutTheBestFixedSizeOrLess) {
  const char* const folder = std::getenv("BELLOWS_TRACES");
  if (folder == nullptr) GTEST_SKIP() << "BELLOWS_TRACES is not set";
  const std::map<std::string, int> best_fixed_sizes = {
      {"azure_llm_code", 12}, {"azure_llm_conv", 21}, {"facebook_hadoop", 25}};
  const auto scenarios = sim::LoadScenarios(std::string(folder) + "/scenarios.csv").value();
  for (const auto& [name, size] : best_fixed_sizes) {
    const auto scenario = std::ranges::find(scenarios, name, &sim::Scenario::name);
    ASSERT_NE(scenario, scenarios.end()) << name;
    const sim::Options& options = scenario->options;
    const auto jobs = sim::LoadTrace(folder + ("/" + scenario->file), scenario->trace).value().jobs;
    const auto score =
        sim::Simulate(jobs, Adaptive({options.objective, options.boot_time}), options);
    EXPECT_TRUE(score->met) << name;
    EXPECT_LE(score->cost, sim::Simulate(jobs, Fixed(size), options)->cost * 1.15) << name;
  }
}

class AdaptiveOnInstances : public ::testing::Test {
 protected:
  void Start(const PoolOptions& options) {
    controller_ = Controller::Create(options, Adaptive(), pool_).value();
  }
  // Each second brings `jobs` jobs of ten seconds.
  Decision Run(Duration duration, int jobs) {
    Decision last;
    for (Duration passed{}; passed < duration; passed += 1s) {
      pool_->Submit(jobs, 10s);
      if (passed % 5s == 0s) last = controller_->Tick(pool_->now());
      pool_->Advance(1s);
    }
    return last;
  }

  std::shared_ptr<testing::FakeInstancePool> pool_ = std::make_shared<testing::FakeInstancePool>(
      testing::FakePoolOptions{.instances = 2, .slots_per_instance = 4, .boot_time = 20s});
  std::shared_ptr<Controller> controller_;
};

TEST_F(AdaptiveOnInstances, ExplainsItselfAndCountsTheSlotsOfOddInstances) {
  pool_->Add({.id = "large", .slots = 24, .managed = false});
  Start({.slots_per_instance = 4, .interval = 5s});
  EXPECT_THAT(Explain(Run(30min, 4)),
              MatchesRegex("hold [5-7]: forecast [0-9.]+ slots, margin [-0-9.]+, catch-up [0-9.]+, "
                           "budget left [-0-9.]+%"));
}

TEST_F(AdaptiveOnInstances, SaysWhenTheMaximumIsTooLow) {
  Start({.max_instances = 3, .slots_per_instance = 4, .interval = 5s});
  const Decision decision = Run(5min, 2);
  EXPECT_EQ(decision.cause.reason, Reason::kObjectiveOutOfReach);
  EXPECT_THAT(Explain(decision), HasSubstr("at the maximum size"));
  EXPECT_EQ(Run(10min, 0).cause.reason, Reason::kForecast);
}

TEST_F(AdaptiveOnInstances, ReleasesNothingStraightAfterAGap) {
  Start({.slots_per_instance = 4, .interval = 5s});
  const int busy_size = Run(10min, 4).target_instances;
  pool_->Advance(1h);
  EXPECT_EQ(Run(1min, 0).target_instances, busy_size);
  EXPECT_LT(Run(30min, 0).target_instances, busy_size / 2);
}

TEST(Adaptive, RefusesBadOptions) {
  const absl::Status status = Adaptive({{.wait = -1s, .late_share = 1.5}, -2s, "Mars"})->Check();
  EXPECT_THAT(status.ToString(), HasSubstr("objective.wait is -1s"));
  EXPECT_THAT(status.ToString(), HasSubstr("objective.late_share is 150%"));
  EXPECT_THAT(status.ToString(), HasSubstr("boot_time is -2s"));
  EXPECT_THAT(status.ToString(), HasSubstr("time_zone is \"Mars\""));
}

}  // namespace bellows::adaptive_test
