#include "bellows/sim/tune.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <string>

#include "bellows/config/values.h"

namespace bellows::sim::tune_test {

using ::testing::HasSubstr;
using ::testing::Not;
using Values = std::map<std::string, std::string>;

double ValueOf(const Config& config, const std::string& key) {
  return ParseQuantity(std::ranges::find(config.keys, key, &KeyInfo::key)->value).value();
}

// The objective is met once `safety` reaches 1.
Score ScoreOf(double cost, double safety) {
  return {.late_jobs = std::llround(100 / (safety + 0.01)),
          .met = safety >= 1,
          .cost = Millis(std::llround(cost * 1000))};
}

StrategyRegistry WithToy() {
  StrategyRegistry registry;
  EXPECT_TRUE(registry
                  .Add("toy", "",
                       [](Keys& keys) {
                         for (const char* name : {"a", "b", "idle"}) {
                           double value = 2;
                           keys.Declare(name, value, "");
                         }
                         return Fixed(1);
                       })
                  .ok());
  return registry;
}

// The least a + 4b with ab >= 16 is 16, at a = 8 and b = 2; along the edge, both must move at once.
absl::StatusOr<Score> RunToy(const Config& config) {
  const double a = ValueOf(config, "toy.a");
  const double b = ValueOf(config, "toy.b");
  if (a > 15) return absl::OutOfRangeError("such a run fails");
  return ScoreOf(a + 4 * b + config.pool.min_instances, a * b / 16);
}

std::string TextOf(const Tuned& tuned, const StrategyRegistry& registry) {
  return ConfigText(BuildConfig(tuned.settings, registry).value(), ConfigDetail::kSetKeys);
}

TEST(Tune, FindsTheSmallestFixedSize) {
  for (const int enough : {1, 285, 500}) {
    const auto tuned = Tune(Settings(Values{{"strategy", "fixed"}, {"max_instances", "500"}}),
                            [&](const Config& config) {
                              const double size = ValueOf(config, "fixed.instances");
                              return ScoreOf(size, size / enough);
                            });
    ASSERT_TRUE(tuned.ok()) << tuned.status();
    EXPECT_EQ(ValueOf(BuildConfig(tuned->settings).value(), "fixed.instances"), enough);
    EXPECT_LT(tuned->runs, 50);
  }
}

TEST(Tune, FollowsTheEdgeOfTheObjectiveOnAnyNumberOfThreads) {
  const StrategyRegistry registry = WithToy();
  const Settings settings(Values{{"strategy", "toy"}});
  const Tuned tuned = Tune(settings, RunToy, {.max_runs = 150, .threads = 1}, registry).value();
  EXPECT_FALSE(tuned.start_score.met);
  EXPECT_TRUE(tuned.score.met);
  EXPECT_LE(tuned.score.cost, Millis(16'500));
  EXPECT_THAT(TextOf(tuned, registry), Not(HasSubstr("idle")));
  const Tuned parallel = Tune(settings, RunToy, {.max_runs = 150, .threads = 4}, registry).value();
  EXPECT_EQ(TextOf(parallel, registry), TextOf(tuned, registry));
}

TEST(Tune, KeepsWhatTheUserSetUnlessAskedToVaryIt) {
  const StrategyRegistry registry = WithToy();
  const Settings settings(Values{{"strategy", "toy"}, {"b", "8"}, {"min_instances", "0"}});
  EXPECT_THAT(TextOf(Tune(settings, RunToy, {.max_runs = 30}, registry).value(), registry),
              HasSubstr("toy.b = 8\n"));
  const Settings dear(Values{{"strategy", "toy"}, {"a", "4"}, {"b", "8"}});
  EXPECT_THAT(TextOf(Tune(dear, RunToy, {.keys = {"B"}}, registry).value(), registry),
              HasSubstr("toy.a = 4\ntoy.b = 4\n"));
}

TEST(Tune, KeepsToItsRunsAndReportsAMiss) {
  std::atomic<int> runs = 0;
  const auto tuned = Tune({},
                          [&](const Config& config) {
                            ++runs;
                            return ScoreOf(1, config.pool.min_instances / 1000.0);
                          },
                          {.max_runs = 45});
  EXPECT_FALSE(tuned.value().score.met);
  EXPECT_LT(tuned.value().score.late_jobs, tuned.value().start_score.late_jobs);
  EXPECT_LE(runs, 45);
  EXPECT_FALSE(Tune({}, RunToy, {.max_runs = 0}).ok());
}

}  // namespace bellows::sim::tune_test
