// The parts of the adaptive strategy that measure, each on its own.

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <limits>

#include "strategy/adaptive/arrival_log.h"
#include "strategy/adaptive/late_counter.h"
#include "strategy/adaptive/lead_time.h"
#include "strategy/adaptive/local_clock.h"
#include "strategy/adaptive/meter.h"
#include "strategy/adaptive/service_time.h"

namespace bellows::adaptive_meter_test {

using namespace std::chrono_literals;
using namespace internal::adaptive;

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
  double Boot() const { return lead_.boot().count(); }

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

TEST_F(AdaptiveLeadTime, AGivenBootTimeYieldsToLongerBoots) {
  lead_ = LeadTime(100ms);
  Rounds(2, 1, 0);
  Rounds(9, 1, 1);
  Rounds(1, 2, 0);
  EXPECT_NEAR(Boot(), 0.9, 1e-9);
}

TEST_F(AdaptiveLeadTime, IsTheBootTheAgeOfTheLoadAndAStepOfWholeRounds) {
  lead_ = LeadTime(2s);
  Rounds(2, 1, 0);
  EXPECT_NEAR(lead_.value(0s).count(), 2 + 0.2, 1e-9);
  EXPECT_NEAR(lead_.value(1500ms).count(), 2 + 1.5 + 0.4, 1e-9);
}

TEST(AdaptiveArrivalLog, ReachesAsFarAsItWasToldAtAnyTickRate) {
  ArrivalLog log(1000s);
  for (int second = 0; second < 5000; ++second) log.Note(second < 4500 ? 1 : 3, 1s);
  EXPECT_NEAR(log.Within(100s), 300, 1e-9);
  EXPECT_NEAR(log.Within(1000s), 2000, 1e-9);
  EXPECT_EQ(log.Within(-5s), 0);
}

TEST(AdaptiveLateCounter, CountsAStuckJobWhenItsWaitRunsOutAndOnlyThen) {
  LateCounter counter(10s);
  const auto note = [&](double arrivals, double late_starts, double queued) {
    return counter.Note(
        {.span = 10s, .arrivals = arrivals, .late_starts = late_starts, .queued = queued});
  };
  EXPECT_EQ(note(5, 0, 5), 0);
  EXPECT_EQ(note(0, 0, 5), 5);
  EXPECT_EQ(note(0, 0, 5), 0);
  EXPECT_EQ(note(0, 5, 0), 0);
  EXPECT_EQ(note(9, 2, 0), 2);
}

TEST(AdaptiveLateCounter, BelievesAClockOnTheQueueAndCountsCallersThatGaveUp) {
  LateCounter counter(10s);
  counter.Note({.span = 10s, .arrivals = 5, .queued = 5});
  EXPECT_EQ(counter.Note({.span = 10s, .queued = 5, .oldest_wait = 9s}), 0);
  EXPECT_EQ(counter.Note({.span = 10s, .abandoned = 3}), 3);
  EXPECT_EQ(counter.Note({.span = 10s, .late_starts = 1, .abandoned = 2}), 3);
}

TEST(AdaptiveServiceTime, GrowsWhileNoJobEndsAndUsesTheHigherBoundOnThoseThatDid) {
  ServiceTime service_time;
  EXPECT_EQ(service_time.value(60s), 60s);
  service_time.Note({.busy_seconds = 940}, 1);
  EXPECT_EQ(service_time.value(60s), 1000s);
  service_time.Note({.falls = 5, .churn = 19}, 0);
  EXPECT_EQ(service_time.value(60s), 50s);
  EXPECT_DOUBLE_EQ(service_time.hidden_share(), 0.75);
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
    const LoadMeter::Scale scale = {.lead = 5s, .most_demand = 1000};
    meter_.Read(load, now_ += 1s, scale);
    return meter_.CloseStep(scale);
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
  EXPECT_GT(starved.late_jobs, 0.9) << "estimated, since the host counts none";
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
  EXPECT_LT(absurd.late_jobs, 1e5);
  const Sample later = Run(60, 30);
  EXPECT_NEAR(later.demand, 20, 1);
  EXPECT_NEAR(later.service_time.count(), 10, 3);
}

TEST_F(AdaptiveMeter, CallersThatGiveUpAreLateAndStillDemand) {
  LoadTotals totals;
  Sample sample;
  for (int second = 0; second < 600; ++second) {
    totals.arrivals += 2;
    totals.abandoned += 1;
    totals.busy_time += 10s;
    sample = Read({.busy_slots = 10, .totals = totals});
  }
  EXPECT_NEAR(sample.service_time.count(), 10, 0.1);
  EXPECT_NEAR(sample.demand, 20, 0.2);
  EXPECT_EQ(sample.late_jobs, 1);
  EXPECT_LT(sample.wait, 0.1s) << "none of them was seen to wait";
}

TEST(AdaptiveLocalClock, FollowsTheZonesClocksAndRunsOnWithoutWallTime) {
  LocalClock clock(internal::TimeZone::Find("Europe/Berlin").value());
  EXPECT_EQ(clock.Read({.steady = Time(5s)}), 5s);
  const auto ahead_of_utc = [&](std::chrono::sys_days day) {
    return clock.Read({.steady = Time(5s), .wall = day}) - day.time_since_epoch();
  };
  EXPECT_EQ(ahead_of_utc(2026y / 3 / 29), 1h);
  EXPECT_EQ(ahead_of_utc(2026y / 3 / 30), 2h);
  EXPECT_EQ(clock.Read({.steady = Time(65s)}),
            std::chrono::sys_days(2026y / 3 / 30).time_since_epoch() + 2h + 1min);
}

}  // namespace bellows::adaptive_meter_test
