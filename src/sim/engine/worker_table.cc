#include "sim/engine/worker_table.h"

#include <tuple>
#include <utility>

namespace bellows::internal {

WorkerId WorkerTable::Add(InstanceState state) {
  if (unused_ids_.empty()) {
    unused_ids_.push_back(static_cast<WorkerId>(workers_.size()));
    workers_.emplace_back();
  }
  const WorkerId id = unused_ids_.back();
  unused_ids_.pop_back();
  Enter(id, state);
  return id;
}

void WorkerTable::SetState(WorkerId id, InstanceState state) {
  Leave(id);
  Enter(id, state);
}

void WorkerTable::Remove(WorkerId id) {
  Leave(id);
  workers_[id] = {};
  unused_ids_.push_back(id);
}

std::vector<WorkerId> WorkerTable::ChooseVictims(int count) const {
  std::vector<WorkerId> victims;
  victims.reserve(static_cast<std::size_t>(counts_.all));
  for (WorkerId id = 0; id < workers_.size(); ++id) {
    const InstanceState state = workers_[id].state;
    const bool counted = state == InstanceState::kReady || state == InstanceState::kBooting;
    if (counted && workers_[id].serial != 0) victims.push_back(id);
  }
  const auto order = [&](WorkerId id) {
    const Worker& worker = workers_[id];
    return std::tuple(worker.state == InstanceState::kReady, worker.jobs,
                      last_serial_ - worker.serial);
  };
  std::ranges::partial_sort(victims, victims.begin() + count, {}, order);
  victims.resize(static_cast<std::size_t>(count));
  return victims;
}

void WorkerTable::Enter(WorkerId id, InstanceState state) {
  Worker& worker = workers_[id];
  worker.state = state;
  worker.serial = ++last_serial_;
  Count(worker, 1);
  if (state != InstanceState::kReady) return;
  JoinLine(id);
  if (std::ssize(line_) > 2 * std::ptrdiff_t{counts_.ready}) CloseHoles();
}

void WorkerTable::Leave(WorkerId id) {
  const Worker& worker = workers_[id];
  Count(worker, -1);
  if (worker.state != InstanceState::kReady) return;
  line_[worker.rank] = kHole;
  free_bits_[worker.rank / kBitsPerWord] &= ~(std::uint64_t{1} << (worker.rank % kBitsPerWord));
}

void WorkerTable::Count(const Worker& worker, int sign) {
  counts_.all += sign;
  if (worker.state == InstanceState::kBooting) counts_.booting += sign;
  if (worker.state == InstanceState::kDraining) counts_.draining += sign;
  if (worker.state != InstanceState::kReady) return;
  counts_.ready += sign;
  counts_.ready_jobs += std::int64_t{sign} * worker.jobs;
  if (worker.jobs > 0) counts_.busy += sign;
}

void WorkerTable::JoinLine(WorkerId id) {
  Worker& worker = workers_[id];
  worker.rank = line_.size();
  line_.push_back(id);
  if (line_.size() > free_bits_.size() * kBitsPerWord) free_bits_.push_back(0);
  if (worker.jobs < slots_per_worker_) MarkFree(worker.rank);
}

void WorkerTable::CloseHoles() {
  free_bits_.clear();
  for (const WorkerId id : std::exchange(line_, {})) {
    if (id != kHole) JoinLine(id);
  }
}

}  // namespace bellows::internal
