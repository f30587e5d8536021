// The queue and instances that simulator.h describes, moved from event to event.

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <queue>
#include <span>
#include <tuple>
#include <vector>

#include "base/split_mix.h"
#include "bellows/model/snapshot.h"
#include "bellows/sim/job.h"
#include "bellows/sim/score.h"
#include "bellows/sim/simulator.h"
#include "sim/engine/score_keeper.h"
#include "sim/engine/worker_table.h"

namespace bellows::internal {

class SimulatedPool {
 public:
  // The jobs and options must outlive the pool, and have been checked. The workers that are ready
  // at time 0 have the ids from 0 up.
  SimulatedPool(std::span<const sim::Job> jobs, const sim::Options& options);

  // Runs everything due by `time`, short of its round. False if the last job has ended.
  bool RunUntil(sim::Millis time);

  // For a pool with only a count.
  void Resize(int instances);

  // For a pool of instances. Draining a worker that is booting ends its boot.
  WorkerId Launch();
  void SetDraining(WorkerId id, bool draining);
  // Cuts any jobs that it still has.
  void Release(WorkerId id);

  const WorkerTable& workers() const { return workers_; }
  Load load() const;
  // The busy share of the ready slots. Without any, 1 if jobs wait.
  double utilization() const;
  // Jobs wait, none runs, and no more will come.
  bool stranded() const { return arrived_ == jobs_.size() && running_.empty() && !finished(); }

  const sim::Score& score_so_far() const { return score_.so_far(); }
  // Call once, after the last job has ended.
  sim::Score TakeScore() { return score_.Finish(now_); }

 private:
  // In both heaps, the earliest end is on top.
  struct RunningJob {
    sim::Millis end{};
    WorkerId worker = 0;
    // An index into jobs_.
    std::uint32_t job = 0;

    bool operator<(const RunningJob& other) const { return end > other.end; }
  };
  struct Boot {
    sim::Millis end{};
    // The worker's at its launch. If that has changed, the boot was cancelled.
    std::uint64_t serial = 0;
    WorkerId worker = 0;
    bool fails = false;

    bool operator<(const Boot& other) const {
      return std::tie(end, serial) > std::tie(other.end, other.serial);
    }
  };

  bool finished() const { return started_ == jobs_.size() && running_.empty(); }
  // Such a pool releases drained workers and replaces failed ones by itself.
  bool has_only_a_count() const { return options_.pool_kind == PoolKind::kCount; }

  sim::Millis NextEvent(sim::Millis limit) const;
  void MoveClock(sim::Millis time);
  void EndJobs();
  void EndBoots();
  void StartJobs();
  void CutJobs(WorkerId id);
  sim::Millis DrawBootTime();

  std::span<const sim::Job> jobs_;
  const sim::Options& options_;
  SplitMix random_;
  WorkerTable workers_;
  ScoreKeeper score_;

  sim::Millis now_{};
  // The queue is jobs_[started_, arrived_).
  std::size_t arrived_ = 0;
  std::size_t started_ = 0;
  // A heap.
  std::vector<RunningJob> running_;
  std::priority_queue<Boot> boots_;

  std::int64_t late_starts_ = 0;
  // Unlike the cost, these can pass 2^63 within the limits.
  std::chrono::duration<double, std::milli> busy_time_{};
  std::chrono::duration<double, std::milli> queued_time_{};
};

}  // namespace bellows::internal
