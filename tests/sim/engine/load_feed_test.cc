// What a strategy is told of the load: how late, and in how much detail.

#include <gmock/gmock.h>

#include <cstddef>
#include <tuple>
#include <vector>

#include "bellows/sim/shapes.h"
#include "sim/engine/small_pool.h"

namespace bellows::load_feed_test {

using namespace std::chrono_literals;
using small_pool::SmallPool;
using small_pool::Watch;

// On two slots, three jobs are present from 500 ms on, and one of them waits.
const std::vector<sim::Job> kJobs = {{0s, 9s}, {400ms, 9s}, {500ms, 1s}};

TEST(LoadFeed, LaggingLoadIsAbsentAtFirstAndThenExactlyThatOld) {
  sim::Options options = SmallPool(1, 2);
  options.metric_lag = 1601ms;
  const std::vector<Snapshot> seen = Watch(kJobs, {1, 3}, options).snapshots;
  EXPECT_FALSE(seen.at(1).load);
  EXPECT_TRUE(seen.at(1).signals.empty());

  // At 2 s it shows 399 ms, just before the second job.
  EXPECT_EQ(seen.at(2).load.value().age, 1601ms);
  EXPECT_EQ(seen.at(2).load->busy_slots, 1);
  EXPECT_EQ(seen.at(2).load->totals->busy_time, 399ms);
  EXPECT_EQ(seen.at(2).signals.at(1).age, 1601ms);
  EXPECT_EQ(seen.at(2).signals.at(1).value, 0.5);
  EXPECT_EQ(seen.at(2).requested_instances, 3) << "the counts are fresh";
  EXPECT_EQ(seen.at(3).load->oldest_wait, 899ms);
  EXPECT_EQ(seen.at(4).ready_instances, 3);
  EXPECT_EQ(seen.at(4).load->queued, 1) << "though it has just started";
}

auto Fields(const Snapshot& snapshot) {
  const Load& load = snapshot.load.value();
  const LoadTotals& totals = load.totals.value();
  return std::tuple(load.busy_slots, load.queued, load.oldest_wait, load.busy_instances,
                    totals.arrivals, totals.late_starts, totals.completions, totals.busy_time,
                    totals.queued_time, snapshot.signals.at(0).value);
}

TEST(LoadFeed, AnyLagShowsWhatARoundAtThatTimeWouldHaveSeenAndChangesNothingElse) {
  const std::vector<sim::Job> jobs = sim::MakeJobs({.shape = sim::Shape::kSteady,
                                                    .span = 200ms,
                                                    .base_jobs_per_second = 500,
                                                    .mean_duration = 10ms})
                                         .value();
  sim::Options options = SmallPool(3, 2);
  options.pool.interval = 1ms;
  const small_pool::Watched fresh = Watch(jobs, {3}, options);
  options.pool.interval = 7ms;
  for (const std::size_t lag : {1U, 6U, 7U, 8U, 14U, 30U}) {
    options.metric_lag = sim::Millis(lag);
    const small_pool::Watched late = Watch(jobs, {3}, options);
    EXPECT_EQ(late.score, fresh.score);
    ASSERT_GT(late.snapshots.size(), 25U);
    for (std::size_t round = (lag + 6) / 7; round < late.snapshots.size(); ++round) {
      EXPECT_EQ(Fields(late.snapshots[round]), Fields(fresh.snapshots.at(7 * round - lag)))
          << "lag " << lag << ", round " << round;
    }
  }
}

TEST(LoadFeed, BusyInstancesLeavesOutIdleAndDrainingOnes) {
  const std::vector<sim::Job> jobs = {{0s, 9s}, {0s, 9s}, {0s, 9s}};
  const std::vector<Snapshot> seen = Watch(jobs, {4, 1}, SmallPool(4, 2)).snapshots;
  EXPECT_EQ(seen.at(1).load->busy_instances, 2);
  EXPECT_EQ(seen.at(2).load->busy_instances, 1);
  EXPECT_EQ(seen.at(2).load->busy_slots, 3);
}

TEST(LoadFeed, GaugesAndQueueLengthComeAlone) {
  for (const sim::LoadDetail detail : {sim::LoadDetail::kGauges, sim::LoadDetail::kQueueOnly}) {
    sim::Options options = SmallPool(1, 2);
    options.load_detail = detail;
    options.metric_lag = 1s;
    std::vector<Load> truth;
    options.on_round = [&](const sim::Round& round) { truth.push_back(round.load); };
    const Snapshot seen = Watch(kJobs, {1}, options).snapshots.at(2);

    const Load& load = seen.load.value();
    const bool queue_only = detail == sim::LoadDetail::kQueueOnly;
    EXPECT_EQ(load.queue_only, queue_only);
    EXPECT_EQ(load.busy_slots, queue_only ? 0 : 2);
    EXPECT_EQ(load.queued, 1);
    EXPECT_EQ(load.age, 1s);
    EXPECT_FALSE(load.totals || load.oldest_wait || load.busy_instances);
    EXPECT_TRUE(seen.signals.empty());
    EXPECT_EQ(truth.at(2).oldest_wait, 1500ms) << "the observer still sees all, and at once";
  }
}

}  // namespace bellows::load_feed_test
