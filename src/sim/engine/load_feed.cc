#include "sim/engine/load_feed.h"

#include <chrono>

#include "bellows/model/count.h"

namespace bellows::internal {

using sim::Millis;

LoadFeed::LoadFeed(const sim::Options& options)
    : detail_(options.load_detail),
      lag_(options.metric_lag),
      interval_(std::chrono::floor<Millis>(options.pool.interval)),
      next_sample_time_(CeilDiv(lag_.count(), interval_.count()) * interval_ - lag_) {}

bool LoadFeed::RunUntil(Millis time, SimulatedPool& pool) {
  for (; lag_ > Millis::zero() && next_sample_time_ <= time; next_sample_time_ += interval_) {
    if (!pool.RunUntil(next_sample_time_)) return false;
    samples_.push_back({.load = pool.load(), .utilization = pool.utilization()});
  }
  return pool.RunUntil(time);
}

void LoadFeed::Report(Millis time, const SimulatedPool& pool, Snapshot& snapshot) {
  if (lag_ == Millis::zero()) return Tell(pool.load(), pool.utilization(), snapshot);
  if (time < lag_) return;
  Tell(samples_.front().load, samples_.front().utilization, snapshot);
  samples_.pop_front();
}

void LoadFeed::Tell(const Load& load, double utilization, Snapshot& snapshot) const {
  switch (detail_) {
    case sim::LoadDetail::kGauges:
      snapshot.load = Load{.busy_slots = load.busy_slots, .queued = load.queued, .age = lag_};
      return;
    case sim::LoadDetail::kQueueOnly:
      snapshot.load = Load{.queued = load.queued, .age = lag_, .queue_only = true};
      return;
    case sim::LoadDetail::kFull:
      break;
  }
  snapshot.load = load;
  snapshot.load->age = lag_;
  if (snapshot.signals.empty()) {
    snapshot.signals = {{.name = "cpu", .age = lag_}, {.name = "memory", .age = lag_}};
  }
  for (Signal& signal : snapshot.signals) signal.value = utilization;
}

}  // namespace bellows::internal
