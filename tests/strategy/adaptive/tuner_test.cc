// The parts of the adaptive strategy that choose a size, each on its own.

#include <gtest/gtest.h>

#include <cmath>
#include <cstddef>
#include <memory>

#include "strategy/adaptive/budget.h"
#include "strategy/adaptive/choice.h"
#include "strategy/adaptive/drain_guard.h"
#include "strategy/adaptive/samples.h"
#include "strategy/adaptive/settings.h"
#include "strategy/adaptive/shadows.h"
#include "strategy/adaptive/sizing.h"

namespace bellows::adaptive_tuner_test {

using namespace std::chrono_literals;
using namespace internal::adaptive;
using namespace adaptive_samples;

// 100 slots are expected, and 400 have been seen.
constexpr Outlook kOutlook = {.forecast = {.centre = 10, .spread = 1},
                              .usual_mean = 12,
                              .usual_deviation = 2,
                              .peak = 20,
                              .recent_demand = 100};

TEST(AdaptiveSizing, TheWishIsTheHigherOfMarginAndFloorAndStaysNearThePeak) {
  const Sizing sizing(Flowing(100), kOutlook, kOutlook.forecast, 4);
  EXPECT_FLOAT_EQ(sizing.Wish(2, -4), 12 * 12 / 4.0F);
  EXPECT_FLOAT_EQ(sizing.Wish(2, 1), 14 * 14 / 4.0F);
  EXPECT_LT(sizing.Wish(1000, 1000), 1.5 * 400 / 4);
}

TEST(AdaptiveSizing, AHeldWishFadesAtItsRate) {
  const Sizing sizing(Flowing(100), kOutlook, kOutlook.forecast, 1);
  EXPECT_NEAR(sizing.Held(200, 100, 1), 175, 1e-3);
  EXPECT_EQ(sizing.Held(50, 100, 1), 100);
}

TEST(AdaptiveSizing, TheCatchUpGrowsWithTheBacklogAndWithASurgeThatReadySlotsCannotTake) {
  Outlook outlook = kOutlook;
  outlook.surge = 30;
  const Sizing sizing(Flowing(100), outlook, outlook.forecast, 1);
  EXPECT_FLOAT_EQ(sizing.Urgent(2, 0, 130), 100);
  EXPECT_FLOAT_EQ(sizing.Urgent(2, 0, 120), 100 + 2 * 10);
  EXPECT_FLOAT_EQ(sizing.Urgent(2, 48, 130), 100 + 2 * 30);
}

TEST(AdaptiveShadows, AStepUpMakesJobsLateForAllButThoseThatPaidForRoom) {
  const auto shadows = std::make_unique<Shadows>();
  shadows->Restart(100);
  for (int step = 0; step < 10 * kStepsPerLead; ++step) {
    const Sample sample = Flowing(step < 9 * kStepsPerLead ? 70 : 180);
    const Sizing sizing(sample, kOutlook, kOutlook.forecast, 1);
    shadows->Step(sample, kOutlook.forecast, sizing, {.max_instances = 1000});
  }
  const Tally tally = shadows->TakeTally();
  const Sizing sizing(Flowing(70), kOutlook, kOutlook.forecast, 1);
  for (std::size_t i = 0; i < kSettings; ++i) {
    const float wish = sizing.Wish(Settings().margin[i], Settings().floor[i]);
    EXPECT_GE(tally.cost[i], 10 * (wish - 1)) << i;
    if (wish > 210) {
      EXPECT_EQ(tally.late_jobs[i], 0) << i;
    } else if (wish < 150) {
      EXPECT_GT(tally.late_jobs[i], 200) << i;
    }
  }
  EXPECT_EQ(shadows->TakeTally().cost, Column{});
}

// The lowest margin is the cheapest, and each spread more leaves fewer jobs late.
class AdaptiveChoice : public ::testing::Test {
 protected:
  static double LateShare(double margin) { return 0.01 * std::exp(2 - margin); }

  // The mean margin that is followed, if the real pool has `real_factor` times the late jobs.
  static double Learn(double allowance, double real_factor = 1) {
    Tally tally;
    for (std::size_t i = 0; i < kSettings; ++i) {
      tally.cost[i] = 400 + 20 * Settings().margin[i];
      tally.late_jobs[i] = static_cast<float>(1000 * LateShare(Settings().margin[i]));
    }
    Choice choice(0.01);
    double margin = 0;
    for (int period = 0; period < 300; ++period) {
      const double late_jobs = 1000 * real_factor * LateShare(margin) * (period > 0 ? 1 : 0);
      choice.Record(tally, {.seconds = 240, .leads = 4, .jobs = 1000, .late_jobs = late_jobs});
      choice.Choose(allowance, 1);
      margin = 0;
      for (const Followed& each : choice.followed()) {
        margin += each.weight * Settings().margin[each.setting];
      }
    }
    return margin;
  }
};

TEST_F(AdaptiveChoice, FollowsTheCheapestSettingsThatFitTheAllowance) {
  EXPECT_NEAR(Learn(1), 2, 0.15);
  EXPECT_NEAR(Learn(std::exp(-1)), 3, 0.15);
}

TEST_F(AdaptiveChoice, AllowsForARealPoolThatDoesWorseThanItsShadows) {
  EXPECT_GT(Learn(1, 3), 2.6);
}

Budget After(int leads, double late_share, Budget budget = Budget(0.01), bool heeded = true) {
  for (int step = 0; step < leads * kStepsPerLead; ++step) {
    budget.Note(Flowing(100, late_share), heeded);
  }
  return budget;
}

TEST(AdaptiveBudget, TheAllowanceFollowsTheBalance) {
  EXPECT_NEAR(After(2000, 0.002).left(), 0.8, 1e-9);
  EXPECT_NEAR(After(2000, 0.002).late_share(), 0.002, 1e-9);
  EXPECT_GT(After(2000, 0.002).Allowance(), After(2000, 0.009).Allowance());
  EXPECT_GT(After(2000, 0.009).Allowance(), After(2000, 0.02).Allowance());
}

TEST(AdaptiveBudget, ARushOfJobsCallsForMoreReserve) {
  const Budget even = After(2000, 0.008);
  Budget rushed = even;
  rushed.Note(Flowing(8000, 0.008), true);
  EXPECT_NEAR(rushed.left(), even.left(), 1e-9);
  EXPECT_LT(rushed.Allowance(), even.Allowance() - 0.3);
}

TEST(AdaptiveBudget, LatenessWhileUnheededIsReportedButNotWonBack) {
  const Budget before = After(1000, 0.005);
  const Budget after = After(500, 1, before, false);
  EXPECT_LT(after.left(), -20);
  EXPECT_EQ(after.Allowance(), before.Allowance());
  EXPECT_FALSE(after.failing());
}

TEST(AdaptiveBudget, ADebtIsNoFailureButLatenessThatGoesOnIs) {
  const Budget in_debt = After(300, 0, After(30, 1));
  EXPECT_LT(in_debt.left(), 0);
  EXPECT_FALSE(in_debt.failing());
  EXPECT_TRUE(After(300, 0.05).failing());
  EXPECT_FALSE(After(130, 0, After(300, 0.05)).failing());
}

TEST(AdaptiveBudget, RareBatchesThatAreAllLateAreAFailureToo) {
  Budget budget(0.01);
  for (int batch = 0; batch < 4; ++batch) {
    budget.Note(Flowing(40, 1), true);
    for (int step = 0; step < 200 * kStepsPerLead; ++step) budget.Note(Flowing(0), true);
  }
  EXPECT_TRUE(budget.failing());
}

TEST(AdaptiveDrainGuard, KeepsBusyInstancesForSomeServiceTimesButNotForGood) {
  DrainGuard guard;
  Sample sample = Flowing(10);
  sample.service_time = 1h;
  for (Seconds waited{}; waited < 4h; waited += kSpan) guard.Note(sample, true);
  EXPECT_TRUE(guard.keeps_busy_instances());
  for (Seconds waited{}; waited < 2h; waited += kSpan) guard.Note(sample, true);
  EXPECT_FALSE(guard.keeps_busy_instances());
  guard.Note(sample, false);
  EXPECT_TRUE(guard.keeps_busy_instances());
}

}  // namespace bellows::adaptive_tuner_test
