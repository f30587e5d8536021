#include "sim/engine/simulated_pool.h"

#include <algorithm>
#include <optional>

#include "bellows/model/count.h"

namespace bellows::internal {
namespace {

using sim::Millis;

int InitialInstances(std::span<const sim::Job> jobs, const sim::Options& options) {
  std::int64_t work_ms = 0;
  for (const sim::Job& job : jobs) {
    if (job.arrival >= options.warm_up) break;
    work_ms += job.duration.count();
  }
  const PoolOptions& pool = options.pool;
  const int for_twice_the_load = ToCount(CeilDiv(
      CeilDiv(AddCounts(work_ms, work_ms), options.warm_up.count()), pool.slots_per_instance));
  return std::clamp(options.initial_instances.value_or(for_twice_the_load), pool.min_instances,
                    pool.max_instances);
}

}  // namespace

SimulatedPool::SimulatedPool(std::span<const sim::Job> jobs, const sim::Options& options)
    : jobs_(jobs),
      options_(options),
      // Inverted, so that the draws differ from those of jobs that were made with the same seed.
      random_(~options.seed),
      workers_(options.pool.slots_per_instance),
      score_(std::ssize(jobs), options) {
  for (int left = InitialInstances(jobs, options); left > 0; --left) {
    workers_.Add(InstanceState::kReady);
  }
}

bool SimulatedPool::RunUntil(Millis time) {
  // The last round may have cut the last job.
  if (finished()) return false;
  do {
    MoveClock(NextEvent(time));
    EndJobs();
    if (finished()) return false;
    EndBoots();
    while (arrived_ < jobs_.size() && jobs_[arrived_].arrival <= now_) ++arrived_;
    StartJobs();
  } while (now_ < time);
  return true;
}

inline Millis SimulatedPool::NextEvent(Millis limit) const {
  if (!running_.empty()) limit = std::min(limit, running_.front().end);
  if (!boots_.empty()) limit = std::min(limit, boots_.top().end);
  if (arrived_ < jobs_.size()) limit = std::min(limit, jobs_[arrived_].arrival);
  return limit;
}

inline void SimulatedPool::MoveClock(Millis time) {
  const Millis passed = time - now_;
  busy_time_ += passed * static_cast<double>(std::ssize(running_));
  queued_time_ += passed * static_cast<double>(static_cast<std::int64_t>(arrived_ - started_));
  score_.Pay(now_, time, workers_.counts().all);
  now_ = time;
}

inline void SimulatedPool::EndJobs() {
  while (!running_.empty() && running_.front().end <= now_) {
    const WorkerId id = running_.front().worker;
    std::pop_heap(running_.begin(), running_.end());
    running_.pop_back();
    workers_.EndJob(id);
    const bool drained = workers_[id].state == InstanceState::kDraining && workers_[id].jobs == 0;
    if (drained && has_only_a_count()) workers_.Remove(id);
  }
}

inline void SimulatedPool::EndBoots() {
  while (!boots_.empty() && boots_.top().end <= now_) {
    const Boot boot = boots_.top();
    boots_.pop();
    if (workers_[boot.worker].serial != boot.serial) continue;
    workers_.SetState(boot.worker, boot.fails ? InstanceState::kFailed : InstanceState::kReady);
    if (boot.fails && has_only_a_count()) {
      Release(boot.worker);
      Launch();
    }
  }
}

inline void SimulatedPool::StartJobs() {
  for (; started_ < arrived_; ++started_) {
    const std::optional<WorkerId> worker = workers_.StartJob();
    if (!worker) return;
    const sim::Job& job = jobs_[started_];
    running_.push_back({.end = now_ + job.duration,
                        .worker = *worker,
                        .job = static_cast<std::uint32_t>(started_)});
    std::push_heap(running_.begin(), running_.end());
    const Millis wait = now_ - job.arrival;
    if (score_.IsLate(wait)) ++late_starts_;
    score_.NoteStart(job, wait);
  }
}

void SimulatedPool::Resize(int instances) {
  int size = workers_.counts().ready + workers_.counts().booting;
  for (; size < instances; ++size) Launch();
  if (size == instances) return;
  for (const WorkerId id : workers_.ChooseVictims(size - instances)) {
    if (workers_[id].jobs > 0) {
      SetDraining(id, true);
    } else {
      Release(id);
    }
  }
}

WorkerId SimulatedPool::Launch() {
  const WorkerId id = workers_.Add(InstanceState::kBooting);
  const Millis end = now_ + DrawBootTime();
  const bool fails = random_.Uniform() < options_.failed_launch_share;
  boots_.push({.end = end, .serial = workers_[id].serial, .worker = id, .fails = fails});
  score_.NoteLaunch(now_);
  return id;
}

Millis SimulatedPool::DrawBootTime() {
  const double factor = 1 + options_.boot_spread * (2 * random_.Uniform() - 1);
  // Within a millisecond the round comes last, so no launch can be ready before the next one.
  return std::max(std::chrono::round<Millis>(options_.boot_time * factor), Millis(1));
}

void SimulatedPool::SetDraining(WorkerId id, bool draining) {
  workers_.SetState(id, draining ? InstanceState::kDraining : InstanceState::kReady);
  // A worker that is taken back needs no boot, so it takes queued jobs at once.
  if (!draining) StartJobs();
}

void SimulatedPool::Release(WorkerId id) {
  if (workers_[id].jobs > 0) CutJobs(id);
  workers_.Remove(id);
}

void SimulatedPool::CutJobs(WorkerId id) {
  const auto cut = std::partition(running_.begin(), running_.end(),
                                  [&](const RunningJob& each) { return each.worker != id; });
  for (const RunningJob& running : std::span(cut, running_.end())) {
    const sim::Job& job = jobs_[running.job];
    score_.NoteCut(job, running.end - job.duration - job.arrival);
  }
  running_.erase(cut, running_.end());
  std::make_heap(running_.begin(), running_.end());
}

Load SimulatedPool::load() const {
  const auto arrivals = static_cast<std::int64_t>(arrived_);
  const auto starts = static_cast<std::int64_t>(started_);
  return {.busy_slots = std::ssize(running_),
          .queued = arrivals - starts,
          .oldest_wait = arrivals > starts ? now_ - jobs_[started_].arrival : Millis::zero(),
          .totals = LoadTotals{.arrivals = arrivals,
                               .starts = starts,
                               .late_starts = late_starts_,
                               .completions = starts - std::ssize(running_),
                               .busy_time = busy_time_,
                               .queued_time = queued_time_},
          .busy_instances = workers_.counts().busy};
}

double SimulatedPool::utilization() const {
  const WorkerTable::Counts& counts = workers_.counts();
  if (counts.ready == 0) return started_ < arrived_ ? 1 : 0;
  return static_cast<double>(counts.ready_jobs) /
         static_cast<double>(std::int64_t{counts.ready} * options_.pool.slots_per_instance);
}

}  // namespace bellows::internal
