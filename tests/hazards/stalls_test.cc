// Queues that more instances cannot help.

#include "hazards/every_setting.h"

namespace bellows::hazards {
namespace {

// Jobs of ten seconds without end, of which a database serves only so many at a time.
struct Database {
  void Describe(Snapshot& snapshot, Time now) {
    const int busy = snapshot.ready_instances.value_or(0);
    const Seconds span = now - std::exchange(last_read, now);
    done += span / job * std::min(last_busy, connections);
    busy_time += span * std::exchange(last_busy, busy);
    const auto completions = static_cast<std::int64_t>(done);
    most_started = std::max(most_started, completions + busy);
    snapshot.load = Load{.busy_slots = busy,
                         .queued = 500,
                         .totals = LoadTotals{.arrivals = most_started + 500,
                                              .starts = most_started,
                                              .completions = completions,
                                              .busy_time = busy_time},
                         .busy_instances = 0};
  }

  int connections = 8;
  Seconds job = 10s;
  Time last_read{};
  int last_busy = 0;
  double done = 0;
  std::int64_t most_started = 0;
  Seconds busy_time{};
};

template <typename Rig>
void Connect(Rig& rig, Database& database) {
  rig.pool->EditSnapshots(
      [&](Snapshot& snapshot) { database.Describe(snapshot, rig.pool->now().steady); });
}

void Stuck(Snapshot& snapshot) {
  snapshot.load = Load{.queued = 500, .totals = LoadTotals{.arrivals = 500}};
}

TEST(Stalls, AStuckQueueIsReportedAndGrowsNothingUntilItMoves) {
  InEverySetting([]<typename Rig>(const MakeOne& make) {
    Rig rig({}, make(), {.instances = 4, .boot_time = 30s});
    rig.pool->EditSnapshots(Stuck);
    EXPECT_LE(Peak(rig.RunFor(1h)), 5);
    EXPECT_EQ(rig.events(Kind::kQueueStuck), 1);
    EXPECT_TRUE(rig.report().status.stalled);

    rig.pool->EditSnapshots({});
    rig.pool->Submit(500, 1h);
    rig.RunFor(15min);
    EXPECT_GT(rig.pool->size(), 15);
    EXPECT_FALSE(rig.report().status.stalled);
  });
}

TEST(Stalls, APoolThatWokeForAStuckQueueComesBackDown) {
  InEverySetting([]<typename Rig>(const MakeOne& make) {
    Rig rig({}, make(), {.boot_time = 30s});
    rig.pool->EditSnapshots(Stuck);
    rig.RunFor(10min);
    EXPECT_EQ(Peak(rig.RunFor(1h)), 1);
    EXPECT_EQ(rig.events(Kind::kQueueStuck), 1);
  });
}

TEST(Stalls, ADispatcherThatStartsJobsInBatchesIsNotStarved) {
  OnEachPool([]<typename Rig>() {
    Rig rig({}, Target(), {.instances = 1, .boot_time = 30s});
    // Every three minutes each slot takes a job of one minute, of which twelve come in a minute.
    Load load = {.totals = LoadTotals()};
    rig.pool->EditSnapshots([&](Snapshot& snapshot) {
      LoadTotals& totals = *load.totals;
      const Duration now = rig.pool->now().steady.time_since_epoch();
      totals.busy_time += 15s * load.busy_slots;
      totals.arrivals = now / 5s;
      if (now % 3min == 1min) totals.completions += std::exchange(load.busy_slots, 0);
      if (now % 3min == 0s) {
        const auto ready = std::max<std::int64_t>(snapshot.ready_instances.value_or(0),
                                                  std::ssize(rig.ids(InstanceState::kReady)));
        load.busy_slots = std::min(ready, totals.arrivals - totals.starts);
        totals.starts += load.busy_slots;
      }
      load.queued = totals.arrivals - totals.starts;
      snapshot.load = load;
    });
    rig.RunFor(2h);
    EXPECT_LE(load.queued, 100);
  });
}

TEST(Stalls, AStallSparesASchedule) {
  InstanceRig rig({}, Max(Burst(), built_ins::FirstHalfHour(12, 0)));
  rig.pool->EditSnapshots(Stuck);
  EXPECT_EQ(rig.RunFor(20min).back().target_instances, 12);
  EXPECT_EQ(rig.RunFor(20min).back().target_instances, 1);
}

TEST(Stalls, WithoutTotalsOrTheGuardThePoolScalesAsTheStrategyWishes) {
  for (const bool has_totals : {true, false}) {
    CountRig rig({.stall_guard = !has_totals}, Backlog(), {.instances = 4});
    rig.pool->EditSnapshots([&](Snapshot& snapshot) {
      Stuck(snapshot);
      if (!has_totals) snapshot.load->totals.reset();
    });
    EXPECT_EQ(rig.RunFor(1h).back().target_instances, 100);
    EXPECT_EQ(rig.report().status.stalled, has_totals);
  }
}

TEST(Stalls, LongJobsAndBootsThatPassForReadyAreNoStall) {
  InEverySetting([]<typename Rig>(const MakeOne& make) {
    Rig rig({.max_instances = 12}, make(), {.instances = 4, .boot_time = 4min});
    rig.pool->EditSnapshots([](Snapshot& snapshot) { snapshot.ready_instances.reset(); });
    rig.pool->Submit(50, 3h);
    for (const Decision& decision : rig.RunFor(7h)) EXPECT_NE(decision.held_by, Guard::kStall);
    EXPECT_EQ(rig.events(Kind::kQueueStuck), 0);
  });
}

TEST(Stalls, GrowthThatAddsNoCompletionsIsUndoneUntilTheLimitGoes) {
  InEverySetting([]<typename Rig>(const MakeOne& make) {
    Rig rig({}, make(), {.instances = 4, .boot_time = 30s});
    Database database;
    Connect(rig, database);
    rig.RunFor(90min);
    const std::vector<Decision> later = rig.RunFor(2h);
    EXPECT_LE(Peak(later), 4 * database.connections);
    EXPECT_GE(Trough(later), database.connections);
    EXPECT_EQ(Changes(later), 0);
    EXPECT_EQ(rig.events(Kind::kThroughputLimited), 1);
    EXPECT_TRUE(rig.report().status.stalled);

    database.connections = 1000;
    EXPECT_EQ(rig.RunFor(90min).back().target_instances, 100);
    EXPECT_FALSE(rig.report().status.stalled);
  });
}

TEST(Stalls, ALimitIsFoundThoughGrowthKeepsCatchingUpWithTheQueue) {
  CountRig rig({}, Burst(), {.instances = 4, .boot_time = 30s});
  Database database;
  rig.pool->EditSnapshots([&](Snapshot& snapshot) {
    const Time now = rig.pool->now().steady;
    database.Describe(snapshot, now);
    if (now < Time(5min) && now.time_since_epoch() % 30s == 15s) snapshot.load->queued = 0;
  });
  EXPECT_LE(rig.RunFor(2h).back().target_instances, 4 * database.connections);
  EXPECT_EQ(rig.events(Kind::kThroughputLimited), 1);
}

TEST(Stalls, JobsThatHaveOnlyBecomeLongerCostOneTrialAndRaiseNoAlarm) {
  CountRig rig({}, Burst(), {.instances = 4, .boot_time = 30s});
  Database database = {.connections = 1000};
  Connect(rig, database);
  rig.RunFor(10min);
  database.job = 100s;
  const std::vector<Decision> decisions = rig.RunFor(3h);
  EXPECT_GE(Trough(decisions), 50);
  EXPECT_LE(std::ranges::count(decisions, Guard::kStall, &Decision::held_by), 6min / 15s);
  EXPECT_EQ(rig.events(Kind::kThroughputLimited), 0);
}

TEST(Stalls, ASuspicionThatTheMinimumKeepsFromItsTrialEnds) {
  CountRig rig({.min_instances = 8}, Burst(), {.instances = 8, .boot_time = 30s});
  Database database = {.connections = 1000};
  Connect(rig, database);
  PoolOptions options = rig.controller->options();
  options.max_instances = 8;
  ASSERT_TRUE(rig.controller->Update(options).ok());
  rig.RunFor(10min);
  database.job = 100s;
  rig.RunFor(30min);
  options.max_instances = 100;
  ASSERT_TRUE(rig.controller->Update(options).ok());
  EXPECT_EQ(rig.RunFor(1h).back().target_instances, 100);
}

}  // namespace
}  // namespace bellows::hazards
