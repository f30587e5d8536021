// What the manual promises of the adaptive strategy, each on a fake pool under the real controller.

#include <algorithm>
#include <utility>
#include <vector>

#include "bellows/sim/shapes.h"
#include "bellows/sim/simulator.h"
#include "bellows/strategy/adaptive.h"
#include "bellows/strategy/combinators.h"
#include "support/rig.h"

namespace bellows::adaptive_promises_test {

using namespace std::chrono_literals;
using support::CountRig;
using support::InstanceRig;
using ::testing::HasSubstr;

StrategyPtr Told() { return Adaptive({.boot_time = 1min}); }

TEST(AdaptivePromises, ALongSessionIsNeverCut) {
  InstanceRig rig({.interval = 1min, .drain_timeout = 30min}, Told(),
                  {.instances = 1, .slots_per_instance = 1, .boot_time = 1min});
  rig.pool->Submit(1, 8h);
  for (const Decision& decision : rig.RunFor(8h)) ASSERT_GE(decision.target_instances, 1);
  EXPECT_EQ(rig.pool->interrupted_jobs(), 0);
}

TEST(AdaptivePromises, CapacityGoesBackWithinSomeBootsOfTheLoadsEnd) {
  CountRig rig({.interval = 30s}, Told(), {.instances = 25, .boot_time = 1min});
  rig.pool->SetDemand(25, 30s);
  rig.RunFor(12h);
  ASSERT_GE(rig.pool->size(), 25);
  rig.pool->SetDemand(0);
  rig.RunFor(15min);
  EXPECT_LE(rig.pool->size(), 2);
  rig.RunFor(15min);
  EXPECT_EQ(rig.pool->size(), 0);
}

TEST(AdaptivePromises, InstancesWithLongJobsAreNotDrainedWhileTheyMayFallIdle) {
  InstanceRig rig({.slots_per_instance = 8, .interval = 1min}, Told(),
                  {.instances = 4, .slots_per_instance = 8, .boot_time = 1min});
  // Each instance is left with one job.
  for (int instance = 0; instance < 4; ++instance) {
    rig.pool->Submit(1, 3h);
    rig.pool->Submit(7, 2h);
  }
  rig.RunFor(170min);
  EXPECT_EQ(rig.pool->count(InstanceState::kDraining), 0);
  EXPECT_EQ(rig.pool->size(), 4);
  rig.RunFor(1h);
  EXPECT_EQ(rig.pool->size(), 0);
}

TEST(AdaptivePromises, AQueueThatIsStuckSpendsTheBudget) {
  CountRig rig({.max_instances = 1}, Max(Told(), Fixed(1)), {.instances = 1});
  rig.pool->Submit(1, 1s);
  rig.RunFor(1min);
  rig.pool->Submit(20, 10h);
  const ObjectiveStatus status = rig.RunFor(10min).back().objective.value();
  EXPECT_GT(status.late_share, 0.9);
  EXPECT_LT(status.budget_left, -10);
  EXPECT_TRUE(status.out_of_reach);
}

TEST(AdaptivePromises, AQueueAtTheMaximumWhoseJobsStartInTimeIsNoAlarm) {
  CountRig rig({.max_instances = 4}, Adaptive({.objective = {.wait = 2min}, .boot_time = 30s}),
               {.instances = 4, .late_after = 2min});
  rig.pool->SetDemand(7, 30s);
  for (const Decision& decision : rig.RunFor(1h)) {
    ASSERT_FALSE(decision.objective.value().out_of_reach) << decision;
  }
}

TEST(AdaptivePromises, ItGrowsForCallersThatGiveUpAtOnce) {
  const StrategyPtr strategy = Told();
  Context context = {.max_instances = 100, .current_instances = 10};
  LoadTotals totals;
  Proposal proposal;
  for (int round = 0; round < 240; ++round) {
    // Each job takes a round, and 40 come in each.
    const int served = std::min(40, context.current_instances);
    totals.arrivals += 40;
    totals.abandoned += 40 - served;
    totals.busy_time += served * 15s;
    context.now.steady += 15s;
    context.capacity_slots = context.ready_instances = context.current_instances;
    proposal = strategy->Propose({.load = Load{.busy_slots = served, .totals = totals}}, context);
    context.current_instances = proposal.instances;
  }
  EXPECT_GE(proposal.instances, 40);
  EXPECT_NEAR(proposal.objective.value().late_share.value() * static_cast<double>(totals.arrivals),
              static_cast<double>(totals.abandoned - 30), 2);
}

TEST(AdaptivePromises, AHostWithOnlyAQueueIsServedAndToldThatItCannotTell) {
  for (const bool says_so : {true, false}) {
    CountRig rig({}, Told(), {.instances = 1, .boot_time = 1min});
    rig.pool->EditSnapshots([&](Snapshot& pool) {
      pool.load = Load{.queued = pool.load.value().queued, .queue_only = says_so};
      pool.instances.clear();
    });
    rig.pool->SetDemand(20);
    const Decision last = rig.RunFor(30min).back();
    EXPECT_GE(rig.pool->size(), 20);
    EXPECT_LE(rig.pool->size(), 30);
    EXPECT_EQ(last.objective, ObjectiveStatus{});
    EXPECT_THAT(Explain(last), HasSubstr("cannot tell"));
    rig.pool->SetDemand(0);
    rig.RunFor(4h);
    EXPECT_EQ(rig.pool->size(), 0);
  }
}

TEST(AdaptivePromises, ASmoothCycleThatEndsWithinBudgetIsNeverOutOfReach) {
  const std::vector<sim::Job> jobs = sim::MakeJobs({.span = 72h,
                                                    .period = 24h,
                                                    .base_jobs_per_second = 0.02,
                                                    .peak_jobs_per_second = 0.2,
                                                    .mean_duration = 5min})
                                         .value();
  int alarms = 0;
  auto watched = [&, adaptive = Adaptive({.boot_time = 3min})](const Snapshot& pool,
                                                               const Context& context) {
    const Proposal proposal = adaptive->Propose(pool, context);
    if (proposal.objective.value().out_of_reach) ++alarms;
    return proposal;
  };
  const sim::Options options = {
      .pool = {.min_instances = 1, .interval = 1min}, .boot_time = 3min, .warm_up = 3h};
  EXPECT_TRUE(sim::Simulate(jobs, MakeStrategy(std::move(watched)), options)->met);
  EXPECT_EQ(alarms, 0);
}

TEST(AdaptivePromises, ItLearnsToKeepAnInstanceForRareJobs) {
  std::vector<sim::Job> jobs;
  jobs.reserve(50);
  sim::Millis time{};
  for (int job = 0; job < 50; ++job) jobs.push_back({time += 97min + job * job % 13 * 11min, 5s});
  const sim::Options options = {.pool = {.slots_per_instance = 4, .interval = 1min},
                                .boot_time = 3min,
                                .warm_up = jobs[20].arrival};
  EXPECT_LE(sim::Simulate(jobs, Adaptive({.boot_time = 3min}), options)->late_jobs, 1) << "of 30";
}

TEST(AdaptivePromises, AColdStartDoesNotTakeShortJobsForLongOnes) {
  CountRig rig({.max_instances = 1000, .slots_per_instance = 4}, Told(),
               {.slots_per_instance = 4, .boot_time = 1min});
  int largest = 0;
  for (int round = 0; round < 40; ++round) {
    rig.pool->Submit(300, 100ms);
    largest = std::max(largest, rig.TickAfter(15s).target_instances);
  }
  EXPECT_LE(largest, 75) << "a slot for each job that waits for the boot would be 375";
}

TEST(AdaptivePromises, CallersThatQueueForGoodGetSlotsHoweverShortTheirJobsAre) {
  CountRig rig({}, Told(), {.instances = 1, .boot_time = 1min});
  rig.pool->SetDemand(6, 200ms);
  rig.RunFor(30min);
  EXPECT_GE(rig.pool->size(), 6);
  EXPECT_LE(rig.pool->size(), 7);
}

TEST(AdaptivePromises, ASmallStillPoolKeepsNoSpareInstance) {
  CountRig rig({.slots_per_instance = 4}, Told(), {.instances = 3, .slots_per_instance = 4});
  rig.pool->SetDemand(2);
  rig.RunFor(30min);
  EXPECT_EQ(rig.pool->size(), 1);
}

TEST(AdaptivePromises, ABatchThatMayWaitForHoursIsNoAlarm) {
  CountRig rig({.max_instances = 10}, Adaptive({.objective = {.wait = 2h}, .boot_time = 1min}),
               {.instances = 1, .boot_time = 1min, .late_after = 2h});
  rig.pool->Submit(1, 30s);
  rig.RunFor(5min);
  rig.pool->Submit(1000, 30s);
  for (const Decision& decision : rig.RunFor(1h)) {
    ASSERT_FALSE(decision.objective.value().out_of_reach) << decision;
  }
  EXPECT_EQ(rig.pool->load().queued, 0);
}

// A batch runs from 09:00 to 11:00 on Berlin's clocks, which go forward in the night before the
// last day. Returns the decision that stands as that day's batch begins.
Decision BeforeTheBatch(std::string_view time_zone, bool has_wall_time, Duration shift) {
  const StrategyPtr strategy = Adaptive({.boot_time = 10min, .time_zone = time_zone});
  const WallTime start = std::chrono::sys_days(2026y / 3 / 22) - 1h;
  Context context = {.max_instances = 200};
  LoadTotals totals;
  Proposal proposal;
  int had_a_boot_ago = 0;
  for (Duration time{}; time < 7 * 24h + 9h - shift - 5min; time += 5min) {
    const int busy = time % 24h >= 9h && time % 24h < 11h ? 60 : 4;
    totals.arrivals += busy;
    totals.late_starts += std::max(0, busy - had_a_boot_ago);
    totals.busy_time += busy * 5min;
    context.now = {Time(time), has_wall_time ? std::optional(start + time) : std::nullopt};
    context.capacity_slots = context.ready_instances = context.current_instances;
    proposal = strategy->Propose({.load = Load{.busy_slots = busy, .totals = totals}}, context);
    had_a_boot_ago = std::exchange(context.current_instances, proposal.instances);
  }
  return {.target_instances = proposal.instances, .cause = proposal.cause};
}

TEST(AdaptivePromises, ItGrowsAheadOfADailyBatchAndSaysSo) {
  const Decision in_its_zone = BeforeTheBatch("Europe/Berlin", true, 1h);
  EXPECT_GE(in_its_zone.target_instances, 50);
  EXPECT_EQ(in_its_zone.cause.reason, Reason::kCalendar);
  EXPECT_EQ(BeforeTheBatch("UTC", true, 1h).cause.reason, Reason::kForecast);
  EXPECT_EQ(BeforeTheBatch("UTC", false, 0h).cause.reason, Reason::kCalendar);
}

}  // namespace bellows::adaptive_promises_test
