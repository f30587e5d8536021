// The instances of a simulated pool, and which of them takes the next job.

#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "bellows/model/snapshot.h"

namespace bellows::internal {

// Given out again once its worker is removed.
using WorkerId = std::uint32_t;

struct Worker {
  // Ready, booting, draining or failed.
  InstanceState state = InstanceState::kBooting;
  int jobs = 0;
  std::int64_t jobs_started = 0;
  // Rises with every change of state in the table, so higher is newer. Zero once removed.
  std::uint64_t serial = 0;
  // Its place in the line, while it is ready.
  std::size_t rank = 0;
};

class WorkerTable {
 public:
  explicit WorkerTable(int slots_per_worker) : slots_per_worker_(slots_per_worker) {}

  WorkerId Add(InstanceState state);
  void SetState(WorkerId id, InstanceState state);
  // Forgets any jobs that it has.
  void Remove(WorkerId id);

  // On the worker with a free slot that has been ready longest, if there is one.
  std::optional<WorkerId> StartJob() {
    for (; first_free_word_ < free_bits_.size(); ++first_free_word_) {
      std::uint64_t& word = free_bits_[first_free_word_];
      if (word == 0) continue;
      const auto bit = static_cast<std::size_t>(std::countr_zero(word));
      const WorkerId id = line_[first_free_word_ * kBitsPerWord + bit];
      Worker& worker = workers_[id];
      ++worker.jobs_started;
      ++counts_.ready_jobs;
      if (++worker.jobs == 1) ++counts_.busy;
      if (worker.jobs == slots_per_worker_) word &= word - 1;
      return id;
    }
    return std::nullopt;
  }

  void EndJob(WorkerId id) {
    Worker& worker = workers_[id];
    --worker.jobs;
    if (worker.state != InstanceState::kReady) return;
    --counts_.ready_jobs;
    if (worker.jobs == 0) --counts_.busy;
    MarkFree(worker.rank);
  }

  struct Counts {
    int all = 0;
    int ready = 0;
    int booting = 0;
    int draining = 0;
    // Ready workers that have a job, and how many jobs they have.
    int busy = 0;
    std::int64_t ready_jobs = 0;
  };
  const Counts& counts() const { return counts_; }
  const Worker& operator[](WorkerId id) const { return workers_[id]; }

  // Booting workers, newest first; then the ready ones with the fewest jobs, newest first.
  std::vector<WorkerId> ChooseVictims(int count) const;

 private:
  static constexpr std::size_t kBitsPerWord = 64;
  static constexpr WorkerId kHole = UINT32_MAX;

  void Enter(WorkerId id, InstanceState state);
  void Leave(WorkerId id);
  void Count(const Worker& worker, int sign);
  void JoinLine(WorkerId id);
  void CloseHoles();

  void MarkFree(std::size_t rank) {
    free_bits_[rank / kBitsPerWord] |= std::uint64_t{1} << (rank % kBitsPerWord);
    first_free_word_ = std::min(first_free_word_, rank / kBitsPerWord);
  }

  int slots_per_worker_;
  std::vector<Worker> workers_;
  std::vector<WorkerId> unused_ids_;
  std::uint64_t last_serial_ = 0;
  Counts counts_;
  // The ready workers in the order in which they became so, with holes where some have left.
  std::vector<WorkerId> line_;
  // A bit for each place in the line that has a free slot. Words before first_free_word_ are zero.
  std::vector<std::uint64_t> free_bits_;
  std::size_t first_free_word_ = 0;
};

}  // namespace bellows::internal
