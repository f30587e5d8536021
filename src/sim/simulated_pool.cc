#include "sim/simulated_pool.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "bellows/model/count.h"

namespace bellows::internal {
namespace {

using sim::Millis;

constexpr std::size_t kBitsPerWord = 64;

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

// `waits` holds those of `jobs` jobs, leaving out zeros.
sim::WaitPercentiles RankWaits(std::vector<Millis>& waits, std::int64_t jobs) {
  const std::int64_t zeros = jobs - std::ssize(waits);
  auto unranked = waits.begin();
  const auto at = [&](std::int64_t percent) {
    const std::int64_t rank = CeilDiv(jobs * percent, 100) - zeros;
    if (rank <= 0) return Millis::zero();
    const auto nth = waits.begin() + (rank - 1);
    std::nth_element(unranked, nth, waits.end());
    unranked = nth;
    return *nth;
  };
  return {.p50 = at(50), .p90 = at(90), .p95 = at(95), .p99 = at(99), .max = at(100)};
}

// In whole billionths, because 0.29 * 100 is below 29 in floating point.
bool WithinShare(std::int64_t part, std::int64_t whole, double share) {
  constexpr std::int64_t kBillion = 1'000'000'000;
  return part * kBillion <= whole * std::llround(share * kBillion);
}

}  // namespace

SimulatedPool::SimulatedPool(std::span<const sim::Job> jobs, const sim::Options& options)
    : jobs_(jobs),
      slots_per_instance_(options.pool.slots_per_instance),
      // Within a millisecond the round comes last, so no launch can be ready before the next one.
      boot_time_(std::max(options.boot_time, Millis(1))),
      warm_up_(options.warm_up),
      objective_(options.objective),
      keep_waits_(options.keep_waits) {
  for (int left = InitialInstances(jobs, options); left > 0; --left) AddReady();
  if (keep_waits_) score_.waits.reserve(jobs.size());
}

bool SimulatedPool::RunUntil(Millis time) {
  do {
    MoveClock(NextEvent(time));
    EndJobs();
    if (started_ == jobs_.size() && running_.empty()) return false;
    for (; !boot_ends_.empty() && boot_ends_.front() <= now_; boot_ends_.pop_front()) AddReady();
    while (arrived_ < jobs_.size() && jobs_[arrived_].arrival <= now_) ++arrived_;
    StartJobs();
  } while (now_ < time);
  return true;
}

Millis SimulatedPool::NextEvent(Millis limit) const {
  if (!running_.empty()) limit = std::min(limit, running_.top().end);
  if (!boot_ends_.empty()) limit = std::min(limit, boot_ends_.front());
  if (arrived_ < jobs_.size()) limit = std::min(limit, jobs_[arrived_].arrival);
  return limit;
}

void SimulatedPool::MoveClock(Millis time) {
  const Millis passed = time - now_;
  busy_time_ += passed * static_cast<double>(std::ssize(running_));
  queued_time_ += passed * static_cast<double>(static_cast<std::int64_t>(arrived_ - started_));
  if (time > warm_up_) {
    score_.cost += (time - std::max(now_, warm_up_)) *
                   (std::int64_t{ready_instances()} + booting_instances() + draining_instances_);
  }
  now_ = time;
}

void SimulatedPool::EndJobs() {
  for (; !running_.empty() && running_.top().end <= now_; running_.pop()) {
    const std::size_t index = running_.top().worker;
    Worker& worker = workers_[index];
    --worker.jobs;
    if (worker.rank != kDraining) {
      MarkFree(worker.rank);
      continue;
    }
    --draining_jobs_;
    if (worker.jobs == 0) {
      --draining_instances_;
      released_workers_.push_back(index);
    }
  }
}

void SimulatedPool::StartJobs() {
  while (started_ < arrived_ && first_free_word_ < free_bits_.size()) {
    std::uint64_t& word = free_bits_[first_free_word_];
    if (word == 0) {
      ++first_free_word_;
      continue;
    }
    const auto bit = static_cast<std::size_t>(std::countr_zero(word));
    const std::size_t index = ready_[first_free_word_ * kBitsPerWord + bit];
    if (++workers_[index].jobs == slots_per_instance_) word &= word - 1;
    const sim::Job& job = jobs_[started_++];
    running_.push({.end = now_ + job.duration, .worker = index});
    NoteStart(job);
  }
}

void SimulatedPool::NoteStart(const sim::Job& job) {
  const Millis wait = now_ - job.arrival;
  const bool late = wait > std::chrono::floor<Millis>(objective_.wait);
  if (late) ++late_starts_;
  if (keep_waits_) score_.waits.push_back(wait);
  if (job.arrival < warm_up_) return;
  ++score_.scored_jobs;
  score_.work += job.duration;
  if (late) ++score_.late_jobs;
  if (wait > Millis::zero()) scored_waits_.push_back(wait);
}

void SimulatedPool::AddReady() {
  if (released_workers_.empty()) {
    released_workers_.push_back(workers_.size());
    workers_.emplace_back();
  }
  const std::size_t index = released_workers_.back();
  released_workers_.pop_back();
  workers_[index] = {.rank = ready_.size()};
  ready_.push_back(index);
  if (ready_.size() > free_bits_.size() * kBitsPerWord) free_bits_.push_back(0);
  MarkFree(workers_[index].rank);
}

void SimulatedPool::MarkFree(std::size_t rank) {
  free_bits_[rank / kBitsPerWord] |= std::uint64_t{1} << (rank % kBitsPerWord);
  first_free_word_ = std::min(first_free_word_, rank / kBitsPerWord);
}

void SimulatedPool::Resize(int instances) {
  int size = ready_instances() + booting_instances();
  if (instances > size && now_ >= warm_up_) score_.launches += instances - size;
  for (; size < instances; ++size) boot_ends_.push_back(now_ + boot_time_);
  for (; size > instances && !boot_ends_.empty(); --size) boot_ends_.pop_back();
  if (size > instances) Drain(static_cast<std::size_t>(size - instances));
}

void SimulatedPool::Drain(std::size_t count) {
  std::vector<std::size_t> victims = ready_;
  const auto last = victims.begin() + static_cast<std::ptrdiff_t>(count);
  std::partial_sort(victims.begin(), last, victims.end(), [&](std::size_t a, std::size_t b) {
    return std::pair(workers_[a].jobs, workers_[b].rank) <
           std::pair(workers_[b].jobs, workers_[a].rank);
  });
  victims.resize(count);
  for (const std::size_t index : victims) {
    workers_[index].rank = kDraining;
    draining_jobs_ += workers_[index].jobs;
    if (workers_[index].jobs > 0) {
      ++draining_instances_;
    } else {
      released_workers_.push_back(index);
    }
  }

  std::erase_if(ready_, [&](std::size_t index) { return workers_[index].rank == kDraining; });
  std::fill(free_bits_.begin(), free_bits_.end(), 0);
  for (std::size_t rank = 0; rank < ready_.size(); ++rank) {
    Worker& worker = workers_[ready_[rank]];
    worker.rank = rank;
    if (worker.jobs < slots_per_instance_) MarkFree(rank);
  }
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
                               .queued_time = queued_time_}};
}

double SimulatedPool::utilization() const {
  if (ready_.empty()) return started_ < arrived_ ? 1 : 0;
  return static_cast<double>(std::ssize(running_) - draining_jobs_) /
         static_cast<double>(std::ssize(ready_) * slots_per_instance_);
}

bool SimulatedPool::stranded() const { return arrived_ == jobs_.size() && running_.empty(); }

sim::Score SimulatedPool::TakeScore() {
  score_.jobs = std::ssize(jobs_);
  score_.met = WithinShare(score_.late_jobs, score_.scored_jobs, objective_.late_share);
  score_.bound = score_.work / static_cast<double>(slots_per_instance_);
  score_.wait = RankWaits(scored_waits_, score_.scored_jobs);
  score_.end = now_;
  return std::move(score_);
}

}  // namespace bellows::internal
