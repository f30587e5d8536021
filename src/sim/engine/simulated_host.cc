#include "sim/engine/simulated_host.h"

#include <fmt/core.h>

#include <cstddef>
#include <utility>

namespace bellows::internal {

SimulatedHost::SimulatedHost(SimulatedPool& pool, PoolKind kind) : pool_(pool), kind_(kind) {
  if (kind_ == PoolKind::kCount) return;
  const auto initial = static_cast<WorkerId>(pool_.workers().counts().ready);
  // The planner breaks ties by id, and these sort before those of its launches.
  for (WorkerId id = 0; id < initial; ++id) List(fmt::format("000000-{:08}", id), id);
}

Snapshot& SimulatedHost::Observe() {
  const WorkerTable& workers = pool_.workers();
  if (kind_ == PoolKind::kCount) {
    snapshot_.requested_instances = workers.counts().ready + workers.counts().booting;
    snapshot_.ready_instances = workers.counts().ready;
    snapshot_.draining_instances = workers.counts().draining;
    return snapshot_;
  }
  if (places_.size() < listed_.size()) DropReleased();
  for (std::size_t place = 0; place < listed_.size(); ++place) {
    const Worker& worker = workers[*listed_[place]];
    Instance& instance = snapshot_.instances[place];
    instance.state = worker.state;
    instance.busy_slots = worker.jobs;
    instance.jobs_started = worker.jobs_started;
  }
  return snapshot_;
}

void SimulatedHost::Perform(const Action& action) {
  if (action.kind == Action::Kind::kResize) return pool_.Resize(action.instances);
  if (action.kind == Action::Kind::kLaunch) return List(action.id, pool_.Launch());
  const auto found = places_.find(action.id);
  if (found == places_.end()) return;
  std::optional<WorkerId>& worker = listed_[found->second];
  if (action.kind == Action::Kind::kRelease) {
    pool_.Release(*std::exchange(worker, std::nullopt));
    places_.erase(found);
  } else {
    pool_.SetDraining(*worker, action.kind == Action::Kind::kDrain);
  }
}

void SimulatedHost::List(const std::string& name, WorkerId id) {
  places_.emplace(name, listed_.size());
  listed_.emplace_back(id);
  snapshot_.instances.push_back({.id = name});
}

// Fills each gap with the last instance, since their order means nothing.
void SimulatedHost::DropReleased() {
  std::vector<Instance>& instances = snapshot_.instances;
  for (std::size_t place = listed_.size(); place-- > 0;) {
    if (listed_[place]) continue;
    if (place + 1 < listed_.size()) {
      listed_[place] = listed_.back();
      instances[place] = std::move(instances.back());
      places_[instances[place].id] = place;
    }
    listed_.pop_back();
    instances.pop_back();
  }
}

}  // namespace bellows::internal
