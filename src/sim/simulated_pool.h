// The queue and instances that simulator.h describes, moved from event to event.

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <queue>
#include <span>
#include <vector>

#include "bellows/model/snapshot.h"
#include "bellows/sim/job.h"
#include "bellows/sim/score.h"
#include "bellows/sim/simulator.h"

namespace bellows::internal {

class SimulatedPool {
 public:
  // `jobs` must outlive the pool. They and the options have been checked.
  SimulatedPool(std::span<const sim::Job> jobs, const sim::Options& options);

  // Runs everything due by `time`, short of its round. False if the last job has ended.
  bool RunUntil(sim::Millis time);
  void Resize(int instances);

  Load load() const;
  // The busy share of the ready slots. Without any, 1 if jobs wait.
  double utilization() const;
  int ready_instances() const { return static_cast<int>(ready_.size()); }
  int booting_instances() const { return static_cast<int>(boot_ends_.size()); }
  int draining_instances() const { return draining_instances_; }
  // Jobs wait, none runs, and no more will come.
  bool stranded() const;

  // Call once, after the last job has ended.
  sim::Score TakeScore();

 private:
  static constexpr std::size_t kDraining = SIZE_MAX;

  struct Worker {
    int jobs = 0;
    // Its place in ready_, or kDraining.
    std::size_t rank = 0;
  };
  struct RunningJob {
    sim::Millis end{};
    std::size_t worker = 0;

    bool operator<(const RunningJob& other) const { return end > other.end; }
  };

  sim::Millis NextEvent(sim::Millis limit) const;
  void MoveClock(sim::Millis time);
  void EndJobs();
  void StartJobs();
  void NoteStart(const sim::Job& job);
  void AddReady();
  void Drain(std::size_t count);
  void MarkFree(std::size_t rank);

  std::span<const sim::Job> jobs_;
  int slots_per_instance_;
  sim::Millis boot_time_;
  sim::Millis warm_up_;
  WaitObjective objective_;
  bool keep_waits_;

  sim::Millis now_{};
  // The queue is jobs_[started_, arrived_).
  std::size_t arrived_ = 0;
  std::size_t started_ = 0;
  std::priority_queue<RunningJob> running_;

  std::vector<Worker> workers_;
  std::vector<std::size_t> released_workers_;
  // Indices into workers_, oldest first.
  std::vector<std::size_t> ready_;
  // A bit for each place in ready_ that has a free slot. Words before first_free_word_ are zero.
  std::vector<std::uint64_t> free_bits_;
  std::size_t first_free_word_ = 0;
  std::deque<sim::Millis> boot_ends_;
  int draining_instances_ = 0;
  std::int64_t draining_jobs_ = 0;

  std::int64_t late_starts_ = 0;
  // Unlike the cost, these can pass 2^63 within the limits.
  std::chrono::duration<double, std::milli> busy_time_{};
  std::chrono::duration<double, std::milli> queued_time_{};
  sim::Score score_;
  // Of scored jobs, leaving out the many that are zero.
  std::vector<sim::Millis> scored_waits_;
};

}  // namespace bellows::internal
