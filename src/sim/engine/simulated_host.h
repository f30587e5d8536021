// Stands where an accessor would: shows a simulated pool to the planner, and carries out its plans.

#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "bellows/control/plan.h"
#include "bellows/model/snapshot.h"
#include "bellows/strategy/context.h"
#include "sim/engine/simulated_pool.h"

namespace bellows::internal {

class SimulatedHost {
 public:
  // The pool must be at time 0, and outlive the host.
  SimulatedHost(SimulatedPool& pool, PoolKind kind);

  // Brings the counts or the instances up to date. Load and signals are the caller's to set, and
  // stay as they are.
  Snapshot& Observe();

  void Perform(const Action& action);

 private:
  void List(const std::string& name, WorkerId id);
  void DropReleased();

  SimulatedPool& pool_;
  PoolKind kind_;
  Snapshot snapshot_{.data_floor_instances = 0};
  // The worker behind each of snapshot_.instances; unset once it is released.
  std::vector<std::optional<WorkerId>> listed_;
  // From the id of each instance that is not released to its place in both lists.
  std::unordered_map<std::string, std::size_t> places_;
};

}  // namespace bellows::internal
