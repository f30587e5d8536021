#include "bellows/sim/shapes.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <vector>

namespace bellows::shapes_test {

using namespace std::chrono_literals;
using sim::Shape;
using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;

sim::ShapeOptions OneHour(Shape shape) {
  return {.shape = shape,
          .span = 1h,
          .period = 1h,
          .base_jobs_per_second = 1,
          .peak_jobs_per_second = 7};
}

// The jobs per second in each of `parts` equal parts of the hour.
std::vector<double> Rates(Shape shape, int parts) {
  std::vector<double> rates(static_cast<std::size_t>(parts));
  const std::vector<sim::Job> jobs = sim::MakeJobs(OneHour(shape)).value();
  for (const sim::Job& job : jobs) {
    rates.at(static_cast<std::size_t>(job.arrival * parts / 1h)) += parts / 3600.0;
  }
  return rates;
}

TEST(Shapes, RatesFollowTheShape) {
  EXPECT_THAT(Rates(Shape::kSteady, 3), Pointwise(DoubleNear(0.1), {1, 1, 1}));
  EXPECT_THAT(Rates(Shape::kStep, 3), Pointwise(DoubleNear(0.3), {1, 7, 1}));
  EXPECT_THAT(Rates(Shape::kRamp, 3), Pointwise(DoubleNear(0.3), {2, 4, 6}));
  EXPECT_THAT(Rates(Shape::kDaily, 4), Pointwise(DoubleNear(0.3), {2.1, 5.9, 5.9, 2.1}));
  const std::vector<double> minutes = Rates(Shape::kBursts, 60);
  EXPECT_NEAR(static_cast<double>(std::ranges::count_if(minutes, [](double r) { return r > 4; })),
              6, 1);
}

TEST(Shapes, JobsAreInOrderWithTheMeanDuration) {
  const std::vector<sim::Job> jobs = sim::MakeJobs(OneHour(Shape::kRamp)).value();
  EXPECT_TRUE(std::ranges::is_sorted(jobs, {}, &sim::Job::arrival));
  std::chrono::duration<double> work{};
  for (const sim::Job& job : jobs) work += job.duration;
  EXPECT_NEAR(work.count() / static_cast<double>(jobs.size()), 30, 1);
}

TEST(Shapes, OnlyTheSeedChangesTheJobs) {
  EXPECT_EQ(*sim::MakeJobs({.span = 10min}), *sim::MakeJobs({.span = 10min}));
  EXPECT_NE(*sim::MakeJobs({.span = 10min}), *sim::MakeJobs({.span = 10min, .seed = 2}));
}

TEST(Shapes, NoRateMeansNoJobs) {
  EXPECT_TRUE(sim::MakeJobs({.base_jobs_per_second = 0, .peak_jobs_per_second = 0})->empty());
}

TEST(Shapes, RefusesBadOptions) {
  const auto refusal = [](const sim::ShapeOptions& options) {
    return sim::MakeJobs(options).status().ToString();
  };
  EXPECT_THAT(refusal({.span = 0s}), HasSubstr("span is 0s"));
  EXPECT_THAT(refusal({.period = 0s}), HasSubstr("period is 0s"));
  EXPECT_THAT(refusal({.base_jobs_per_second = std::numeric_limits<double>::quiet_NaN()}),
              HasSubstr("base_jobs_per_second"));
  EXPECT_THAT(refusal({.peak_jobs_per_second = 1e9}), HasSubstr("span x the highest rate"));
}

}  // namespace bellows::shapes_test
