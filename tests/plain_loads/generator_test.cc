#include <gmock/gmock.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "bench/quality/plain_loads.h"
#include "bench/quality/plain_shapes.h"

namespace bellows::quality::generator_test {

using namespace std::chrono_literals;
using std::chrono::days;
using std::chrono::seconds;
using ::testing::AllOf;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::Le;

TEST(PlainShapes, HaveTheirSpansAndMeanLevels) {
  const std::map<std::string_view, std::pair<seconds, double>> expected = {
      {"flat", {10h, 1}},
      {"step_up", {10h, (0.3 + 1.8) / 2}},
      {"step_down", {10h, (2 + 0.2) / 2}},
      {"pause", {10h, 0.55 * 1.5}},
      {"ramp", {10h, (0.2 + 2) / 2}},
      {"bursts", {10h, (3 + 3 * 0.3) / 4}},
      {"daily", {days(5), 1}},
      {"hourly", {days(3), (7 * 4 + 53 * 0.6) / 60}},
      {"nightly", {days(10), (2 * 5 + 22 * 0.5) / 24}},
      {"office", {days(21), (40 * 3 + 128 * 0.2) / 168}}};
  internal::SplitMix random(1);
  const std::vector<PlainShape> shapes = DrawPlainShapes(1min, random);
  ASSERT_EQ(shapes.size(), expected.size());
  for (const PlainShape& shape : shapes) {
    const auto [span, mean] = expected.at(shape.name);
    EXPECT_EQ(shape.span, span) << shape.name;
    double sum = 0;
    for (seconds time{}; time < span; time += 1min) sum += shape.level(time);
    EXPECT_NEAR(sum / (Seconds(span) / 1min), mean, shape.name == "bursts" ? 0.3 : 0.01)
        << shape.name;
  }
}

TEST(PlainLoads, PoolsKeepToTheirRangesAndTheLimitOnRounds) {
  const std::vector<Workload> loads = PlainLoads({.seed = 5, .most_rounds = 125'000}).value();
  ASSERT_EQ(loads.size(), 60U);
  EXPECT_EQ(loads.back().name, "office_5");
  for (const Workload& load : loads) {
    const sim::Options& options = load.options;
    EXPECT_THAT(options.boot_time / options.pool.interval, AllOf(Ge(4), Le(30))) << load.name;
    EXPECT_THAT(options.pool.max_instances, AllOf(Ge(36), Le(2420))) << load.name;
    EXPECT_THAT(options.objective.wait, AllOf(Ge(1s), Le(2 * options.boot_time))) << load.name;
    EXPECT_LE(5 * options.warm_up / options.pool.interval, 125'000) << load.name;
  }
}

std::vector<sim::Job> SmallFlatLoad(std::uint64_t seed) {
  return PlainLoads({.seed = seed, .most_jobs = 12'000}).value().at(0).make_jobs().value();
}

TEST(PlainLoads, ASeedGivesTheSameJobsEverywhere) {
  const std::vector<sim::Job> jobs = SmallFlatLoad(1);
  EXPECT_EQ(jobs.size(), 10709U);
  EXPECT_EQ(jobs.back().arrival.count(), 179990423);
  EXPECT_EQ(jobs.back().duration.count(), 85950);
  EXPECT_NE(SmallFlatLoad(2), jobs);
}

TEST(PlainLoads, AFlatLoadKeepsItsInstancesBusy) {
  const Workload load = PlainLoads({.seed = 3, .most_jobs = 12'000}).value().at(0);
  const std::vector<sim::Job> jobs = load.make_jobs().value();
  EXPECT_THAT(jobs.size(), AllOf(Ge(9'500U), Le(12'500U)));
  Seconds work{};
  for (const sim::Job& job : jobs) work += job.duration;
  const PoolOptions& pool = load.options.pool;
  const double instances = work / (600 * load.options.boot_time) / pool.slots_per_instance;
  EXPECT_NEAR((8 * instances + 20) / pool.max_instances, 1, 0.05);
}

TEST(PlainLoads, NamesLimitsThatNoPoolFits) {
  EXPECT_THAT(PlainLoads({.most_rounds = 2000}).status().ToString(),
              HasSubstr("no flat load has 10000 to 1500000 jobs and at most 2000 rounds"));
}

}  // namespace bellows::quality::generator_test
