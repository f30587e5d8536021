// The parts of the adaptive strategy, each on its own.

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "sim/split_mix.h"
#include "strategy/adaptive/budget.h"
#include "strategy/adaptive/catch_up.h"
#include "strategy/adaptive/forecast.h"
#include "strategy/adaptive/lead_time.h"
#include "strategy/adaptive/margin.h"
#include "strategy/adaptive/meter.h"
#include "strategy/adaptive/ridge.h"

namespace bellows::adaptive_parts_test {

using namespace std::chrono_literals;
using namespace internal::adaptive;

constexpr Seconds kLead = 60s;
constexpr int kStepsPerLead = 4;

// A step in which `demand` jobs of 30 seconds run without waiting.
Sample Flowing(double demand, double late_share = 0) {
  return {.span = kLead / kStepsPerLead,
          .lead = kLead,
          .service_time = 30s,
          .demand = demand,
          .mean_demand = demand,
          .arrivals = demand / 2,
          .late_starts = demand / 2 * late_share};
}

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

class AdaptiveLeadTime : public ::testing::Test {
 protected:
  void Rounds(int count, int ready, int booting, int draining = 0) {
    for (int i = 0; i < count; ++i) {
      now_ += 100ms;
      lead_.Observe({.now = {now_},
                     .ready_instances = ready,
                     .booting_instances = booting,
                     .draining_instances = draining});
    }
  }
  double Boot() const { return lead_.value().count() - 0.1; }

  LeadTime lead_{std::nullopt};
  Time now_{};
};

TEST_F(AdaptiveLeadTime, GuessesFromTheRoundsUntilItHasTimedALaunch) {
  Rounds(2, 1, 0);
  EXPECT_NEAR(Boot(), 6, 1e-9);
  Rounds(3, 1, 1);
  Rounds(3, 1, 4);
  Rounds(1, 2, 3);
  EXPECT_NEAR(Boot(), 0.7, 1e-9);
}

TEST_F(AdaptiveLeadTime, CancelledBootsAndReturnsFromADrainAreNoBoots) {
  Rounds(2, 2, 0);
  Rounds(9, 2, 1);
  Rounds(1, 1, 0, 1);
  Rounds(1, 2, 0);
  Rounds(4, 2, 1);
  Rounds(1, 3, 0);
  EXPECT_NEAR(Boot(), 0.5, 1e-9);
}

TEST_F(AdaptiveLeadTime, AGivenBootTimeStands) {
  lead_ = LeadTime(9s);
  Rounds(2, 1, 0);
  Rounds(1, 2, 0);
  EXPECT_NEAR(Boot(), 9, 1e-9);
}

// Two jobs arrive each second and last ten, so the demand is 20 whatever the pool does.
class AdaptiveMeter : public ::testing::Test {
 protected:
  Sample Run(int seconds, double slots) {
    Sample sample;
    for (int i = 0; i < seconds; ++i) {
      const double busy = std::min(jobs_, slots);
      totals_.arrivals += 2;
      totals_.busy_time += Seconds(busy);
      totals_.queued_time += Seconds(jobs_ - busy);
      jobs_ += 2 - busy / 10;
      sample = Read({.busy_slots = std::llround(busy),
                     .queued = std::llround(jobs_ - busy),
                     .totals = totals_});
    }
    return sample;
  }
  Sample Read(const Load& load) {
    if (!meter_.SinceReading(now_)) meter_.Restart(load, now_);
    return meter_.Read(load, now_ += 1s, 5s, 1000);
  }

  LoadMeter meter_{2s};
  Time now_{};
  LoadTotals totals_;
  double jobs_ = 20;
};

TEST_F(AdaptiveMeter, DemandDoesNotDependOnTheSizeOfThePool) {
  EXPECT_NEAR(Run(200, 30).service_time.count(), 10, 0.1);
  const Sample starved = Run(100, 10);
  EXPECT_NEAR(starved.demand, 20, 1);
  EXPECT_NEAR(starved.backlog, 100, 2);
  EXPECT_GT(starved.late_starts, 0.9) << "estimated, since the host counts none";
  EXPECT_NEAR(Run(10, 40).demand, 20, 2.5);
}

TEST_F(AdaptiveMeter, TotalsThatResetCostNothing) {
  Run(200, 30);
  totals_ = {};
  const Sample sample = Run(1, 30);
  EXPECT_NEAR(sample.arrivals, 2, 0.1);
  EXPECT_NEAR(sample.mean_demand, 20, 0.1);
  EXPECT_NEAR(sample.service_time.count(), 10, 0.1);
}

TEST_F(AdaptiveMeter, AnAbsurdReadingIsCutOffAndSoonForgotten) {
  constexpr std::int64_t kHuge = std::numeric_limits<std::int64_t>::max();
  Run(200, 30);
  const Sample absurd = Read({.busy_slots = kHuge,
                              .queued = kHuge,
                              .totals = {{.arrivals = kHuge,
                                          .late_starts = kHuge,
                                          .busy_time = Seconds(std::nan("")),
                                          .queued_time = Seconds(HUGE_VAL)}}});
  EXPECT_TRUE(absurd.off_scale);
  EXPECT_LE(absurd.demand, 1000);
  EXPECT_LT(absurd.late_starts, 1e5);
  const Sample later = Run(60, 30);
  EXPECT_NEAR(later.demand, 20, 1);
  EXPECT_NEAR(later.service_time.count(), 10, 3);
}

TEST(AdaptiveForecast, AnAllowedWaitLowersTheNeedOfABurstMost) {
  Forecaster forecaster(30s);
  EXPECT_NEAR(forecaster.Observe(Flowing(78)).need, 78.0 * (30 + 18) / (30 + 18 + 30), 1e-9);
  EXPECT_NEAR(forecaster.Observe(Flowing(1000)).need, 1000.0 / 2, 100);
}

TEST(AdaptiveForecast, LearnsToLeadAWave) {
  Forecaster forecaster(0s);
  const auto wave = [](int step) {
    return 100 + 50 * std::sin(2 * std::numbers::pi * step / (20 * kStepsPerLead));
  };
  double forecast_error = 0;
  double lag_error = 0;
  Outlook outlook;
  for (int step = 0; step < 400 * kStepsPerLead; ++step) {
    outlook = forecaster.Observe(Flowing(wave(step)));
    if (step < 300 * kStepsPerLead) continue;
    forecast_error += std::abs(outlook.outcome.value().forecast.need - outlook.need);
    lag_error += std::abs(wave(step - kStepsPerLead) - wave(step));
  }
  EXPECT_LT(forecast_error, lag_error / 3);
  EXPECT_TRUE(outlook.predictable);
}

TEST(AdaptiveForecast, DoesNotTrustItselfOnNoiseButNoticesASurge) {
  Forecaster forecaster(0s);
  internal::SplitMix random(1);
  for (int step = 0; step < 300 * kStepsPerLead; ++step) {
    const Outlook outlook = forecaster.Observe(Flowing(50 + 100 * random.Uniform()));
    ASSERT_FALSE(outlook.predictable);
    ASSERT_EQ(outlook.surge, 0);
  }
  EXPECT_GT(forecaster.Observe(Flowing(1000)).surge, 100);
}

// At this level the forecast is 100 slots, and one time in ten the need is `rare_need` instead.
void Teach(ForecastMargin& margin, double level, double rare_need) {
  for (int i = 0; i < 1000; ++i) {
    const double need = i % 10 == 0 ? rare_need : 100;
    margin.Learn(
        {.forecast = {.need = 100, .level = level}, .need = need, .work = need, .leads = 1});
  }
}

TEST(AdaptiveMargin, CoversARiskOnlyIfThatIsWorthThePrice) {
  ForecastMargin margin;
  Teach(margin, 1, 200);
  // Ten instances more would save 20 slots' worth of late work: even at a price of 5.
  const auto at_price = [&](double price) { return margin.Choose({.need = 100}, price, 10); };
  EXPECT_NEAR(at_price(2).most, 10, 1);
  EXPECT_NEAR(at_price(10).least, 20, 1);
  EXPECT_NEAR(at_price(5).least, 10, 1) << "not worth a launch";
  EXPECT_NEAR(at_price(5).most, 20, 1) << "nor a release";
}

TEST(AdaptiveMargin, KeepsLevelsApart) {
  ForecastMargin margin;
  Teach(margin, 0.25, 200);
  Teach(margin, 4, 100);
  EXPECT_NEAR(margin.Choose({.need = 100, .level = 0.25}, 10, 10).least, 20, 1);
  EXPECT_NEAR(margin.Choose({.need = 100, .level = 4}, 10, 10).least, 10, 1);
}

TEST(AdaptiveMargin, TheSteadySizeIsAQuantileOverJobsNotOverTime) {
  SteadyMargin margin;
  for (int step = 0; step < 500 * kStepsPerLead; ++step) {
    const double need = step % 4 > 1 ? 0 : Square(step % 4 == 0 ? 9 : 11);
    margin.Learn(Flowing(need > 0 ? 10 : 0), need);
  }
  // The roots have a mean of 10 and a deviation of 1.
  const SizeRange range = margin.Choose(0.0228, 1, 1);
  EXPECT_NEAR(range.least, 12 * 12, 4);
  EXPECT_NEAR(range.most, 12.4 * 12.4, 4);
  EXPECT_GT(margin.Choose(0.0228, 4, 1).least, range.most) << "under pressure";
  for (int step = 0; step < 1000 * kStepsPerLead; ++step) margin.Learn(Flowing(0), 0);
  EXPECT_EQ(margin.Choose(0.0228, 1, 1).most, 0);
}

void Spend(Budget& budget, int leads, double late_share) {
  for (int i = 0; i < leads * kStepsPerLead; ++i) budget.Note(Flowing(100, late_share));
}

TEST(AdaptiveBudget, PressureFollowsTheBalance) {
  Budget thrifty(0.01);
  Budget wasteful(0.01);
  Spend(thrifty, 1000, 0.0025);
  Spend(wasteful, 1000, 0.0099);
  EXPECT_NEAR(thrifty.left(), 0.75, 1e-6);
  EXPECT_LT(thrifty.Pressure(1), 1);
  EXPECT_GT(wasteful.Pressure(1), 1);
  EXPECT_GT(thrifty.Pressure(10), 1) << "peaky load needs a larger reserve";
}

TEST(AdaptiveBudget, LatenessInOneLumpCallsForMoreReserve) {
  Budget even(0.01);
  Budget lumpy(0.01);
  Spend(even, 1000, 0.006);
  Spend(lumpy, 894, 0);
  Spend(lumpy, 6, 1);
  Spend(lumpy, 100, 0);
  EXPECT_NEAR(lumpy.left(), even.left(), 0.05);
  EXPECT_GT(lumpy.Pressure(1), 2 * even.Pressure(1));
}

TEST(AdaptiveBudget, ADebtIsCappedButLatenessThatGoesOnIsNot) {
  Budget budget(0.01);
  Spend(budget, 1000, 0);
  Spend(budget, 50, 1);
  Spend(budget, 400, 0);
  EXPECT_LT(budget.left(), -2);
  EXPECT_LT(budget.Pressure(1), 5);
  EXPECT_FALSE(budget.out_of_reach());
  Spend(budget, 500, 0.05);
  EXPECT_GT(budget.Pressure(1), 20);
  EXPECT_TRUE(budget.out_of_reach());
}

TEST(AdaptiveBudget, AnOutageLeavesTheAccountWithinThePeriod) {
  Budget budget(0.01);
  const auto days = [&](int count, double late_share) {
    Sample sample = Flowing(100, late_share);
    sample.span = sample.lead = 1h;
    for (int hour = 0; hour < count * 24; ++hour) budget.Note(sample);
  };
  days(100, 0);
  days(10, 1);
  EXPECT_LT(budget.left(), -0.9);
  days(30, 0);
  EXPECT_GT(budget.left(), 0);
}

TEST(AdaptiveCatchUp, CountsOnlyTheBacklogThatABootWouldStillFind) {
  Sample sample = Flowing(100);
  sample.backlog = 80;
  const auto with_coming = [&](double slots) {
    return CatchUpSlots(sample, {}, {.need = 100, .slots = 100, .coming_slots = slots}, 0s);
  };
  // Each slot clears two jobs in a lead time, and two more in the time allowed after it.
  EXPECT_DOUBLE_EQ(with_coming(100), 40);
  EXPECT_DOUBLE_EQ(with_coming(120), 20);
  EXPECT_DOUBLE_EQ(with_coming(140), 0);
}

TEST(AdaptiveCatchUp, MeetsASurgeBeforeAnyJobHasQueued) {
  const Provision provision = {.need = 100, .slots = 120, .coming_slots = 120};
  EXPECT_EQ(CatchUpSlots(Flowing(100), {.arriving_demand = 100}, provision, 0s), 0);
  EXPECT_GT(CatchUpSlots(Flowing(100), {.arriving_demand = 100, .surge = 300}, provision, 0s), 280);
}

}  // namespace bellows::adaptive_parts_test
