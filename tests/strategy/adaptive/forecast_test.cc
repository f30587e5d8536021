// The parts of the adaptive strategy that forecast, each on its own.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <random>
#include <vector>

#include "strategy/adaptive/forecast.h"
#include "strategy/adaptive/level.h"
#include "strategy/adaptive/rhythm.h"
#include "strategy/adaptive/ridge.h"
#include "strategy/adaptive/samples.h"
#include "strategy/adaptive/stillness.h"
#include "strategy/adaptive/trend.h"

namespace bellows::adaptive_forecast_test {

using namespace std::chrono_literals;
using namespace internal::adaptive;
using namespace adaptive_samples;

TEST(AdaptiveRidge, MovesFromItsPriorToTheDataAndForgets) {
  Ridge<2> model({0, 0});
  model.Fit({5, 7}, 1);
  EXPECT_DOUBLE_EQ(model.Predict({1, 10}), 75);
  for (const double slope : {2.0, -3.0}) {
    for (int i = 0; i < 1000; ++i) {
      const double x = i % 7;
      model.Add({1, x}, 4 + slope * x, 100, 0.99);
    }
    model.Fit({5, 7}, 1);
    EXPECT_NEAR(model.Predict({1, 10}), 4 + slope * 10, 0.05);
  }
}

TEST(AdaptiveTrend, AnAllowedWaitLowersTheNeed) {
  Trend trend;
  Sample sample = Flowing(78);
  trend.Note(sample);
  EXPECT_NEAR(trend.Need(sample), 78, 1e-9);
  sample.wait = 6s;
  EXPECT_NEAR(trend.Need(sample), 78.0 * (30 + 18) / (30 + 18 + 6), 1e-9);
}

TEST(AdaptiveTrend, OnlyAJumpBeyondTheUsualIsASurge) {
  Trend trend;
  for (int step = 0; step < 400; ++step) trend.Note(Flowing(step % 2 == 0 ? 90 : 110));
  EXPECT_EQ(trend.Surge(Flowing(110)), 0);
  trend.Note(Flowing(400));
  EXPECT_GT(trend.Surge(Flowing(400)), 100);
}

TEST(AdaptiveRhythm, ASpikeInOneHourOfFourIsRiskAtItsMinuteAlone) {
  Rhythm rhythm(1h, 1min, 72);
  for (auto time = 0min; time < 40h; ++time)
    rhythm.Learn(time, 1min, {time % 4h == 30min ? 2.0 : 0});
  EXPECT_NEAR(rhythm.Read(100h + 30min).bias, 0.5, 0.05);
  EXPECT_NEAR(rhythm.Read(100h + 30min).risk, 0.85, 0.07);
  EXPECT_LE(rhythm.Read(100h + 31min).risk, 0);
  EXPECT_EQ(rhythm.Read(-30min).risk, rhythm.Read(30min).risk);
}

TEST(AdaptiveRhythm, ALongStepTeachesEveryBinThatItCoversAndAJumpOfTheClockDoesNot) {
  Rhythm rhythm(1h, 1min, 72);
  rhythm.Learn(0min, 5min, {0});
  rhythm.Learn(5min, 5min, {2});
  rhythm.Learn(40min, 5min, {0});
  EXPECT_GT(rhythm.Read(9min).bias, 0.25);
  EXPECT_EQ(rhythm.Read(10min).bias, 0);
}

TEST(AdaptiveRhythm, OneEventCountsForLittleAndOneThatComesEveryTimeIsSure) {
  Rhythm rhythm(1h, 1min, 72);
  for (auto time = 0min; time < 4h; ++time) {
    const bool spike = time == 10min || time % 1h == 30min;
    rhythm.Learn(time, 1min, {.error = spike ? 20.0 : 0, .outcome = spike ? 25.0 : 5});
  }
  EXPECT_LT(rhythm.Read(10min).bias, 0.5);
  EXPECT_EQ(rhythm.Read(10min).sure_bias, 0);
  EXPECT_GT(rhythm.Read(30min).sure_bias, 10);
  EXPECT_NEAR(rhythm.Read(30min).outcome, 25, 1e-3);
}

class AdaptiveLevel : public ::testing::Test {
 protected:
  void Run(int leads, double demand) {
    for (int step = 0; step < leads * kStepsPerLead; ++step) {
      level_.Note(Flowing(demand), std::sqrt(demand));
    }
  }

  Level level_;
};

TEST_F(AdaptiveLevel, IsOverJobsNotOverTime) {
  for (int i = 0; i < 20; ++i) {
    Run(1, 100);
    Run(3, 0);
  }
  EXPECT_NEAR(level_.mean(), 10, 1e-6);
  EXPECT_NEAR(level_.deviation(), 0, 1e-3);
}

TEST_F(AdaptiveLevel, TheLoadIsGoneOnceALullOutlastsThoseBeforeIt) {
  Run(100, 100);
  Run(15, 0);
  EXPECT_TRUE(level_.gone());
  EXPECT_LT(level_.peak(), 1);
  Run(10, 100);
  Run(15, 0);
  EXPECT_FALSE(level_.gone());
  EXPECT_NEAR(level_.peak(), 10, 0.1);
  Run(30, 0);
  EXPECT_TRUE(level_.gone());
}

TEST(AdaptiveStillness, NeedsADemandThatHardlyMovesWhileItsJobsComeAndGo) {
  const auto after_20_leads = [](double low, double high, Seconds service_time) {
    Stillness stillness;
    for (int step = 0; step < 20 * kStepsPerLead; ++step) {
      Sample sample = Flowing(step % 2 == 0 ? high : low);
      sample.service_time = service_time;
      stillness.Note(sample);
    }
    return stillness.demand();
  };
  EXPECT_EQ(after_20_leads(100, 103, 30s), 103);
  EXPECT_EQ(after_20_leads(100, 110, 30s), std::nullopt);
  EXPECT_EQ(after_20_leads(100, 100, 1h), std::nullopt);
  EXPECT_EQ(after_20_leads(0, 0, 30s), std::nullopt);
}

TEST(AdaptiveForecast, LearnsTheHighestNeedWithinALeadTime) {
  Forecaster forecaster;
  // A period that is no rhythm's.
  const auto wave = [](int step) { return 100 + 50 * std::sin(2 * std::numbers::pi * step / 77); };
  double forecast_error = 0;
  double lag_error = 0;
  for (int step = 0; step < 1600; ++step) {
    const Outlook outlook = forecaster.Observe(Flowing(wave(step)), step * kSpan);
    if (step < 1200) continue;
    const double highest = std::max(wave(step + 1), wave(step + kStepsPerLead));
    forecast_error += std::abs(Square(outlook.forecast.centre) - highest);
    lag_error += std::abs(wave(step) - highest);
  }
  EXPECT_LT(forecast_error, lag_error / 2);
}

TEST(AdaptiveForecast, ExpectsAnHourlySpikeBeforeItComes) {
  Forecaster forecaster;
  Outlook outlook;
  for (auto time = 0s; time <= 12h + 29min + 30s; time += 15s) {
    const bool spike = time % 1h >= 30min && time % 1h < 35min;
    outlook = forecaster.Observe(Flowing(spike ? 100 : 16), time);
  }
  EXPECT_GT(outlook.forecast.centre, 8);
  EXPECT_LT(outlook.without_calendar.centre, 5);
}

TEST(AdaptiveForecast, ExpectsAWeeklyRiseOnItsDayAlone) {
  Forecaster forecaster;
  Sample sample;
  std::vector<double> before_ten;
  for (auto time = 0min; time < 5 * 7 * 24h; time += 5min) {
    const bool wednesday = time / 24h % 7 == 2;
    sample = Flowing(wednesday && time % 24h >= 10h && time % 24h < 12h ? 64 : 4);
    sample.span = sample.lead = 5min;
    const double centre = forecaster.Observe(sample, time).forecast.centre;
    if (time > 4 * 7 * 24h && time % 24h == 10h - 5min) before_ten.push_back(centre);
  }
  ASSERT_EQ(before_ten.size(), 7);
  for (std::size_t day = 0; day < 7; ++day)
    EXPECT_NEAR(before_ten[day], day == 2 ? 8 : 2, 1.5) << day;
}

TEST(AdaptiveForecast, FollowsAStepAndAnEndAfterALongFlatSpell) {
  const auto after = [](double demand, int leads) {
    Forecaster forecaster;
    std::mt19937 random(1);
    Outlook outlook;
    for (int step = 0; step < (300 + leads) * kStepsPerLead; ++step) {
      const double flat = 90 + static_cast<double>(random() % 21);
      outlook =
          forecaster.Observe(Flowing(step < 300 * kStepsPerLead ? flat : demand), step * kSpan);
    }
    return Square(outlook.forecast.centre);
  };
  EXPECT_GT(after(400, 2), 370);
  EXPECT_LT(after(0, 10), 1);
}

}  // namespace bellows::adaptive_forecast_test
