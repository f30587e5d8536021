// Conditions that change no decision but that an operator should hear of, once when each begins.

#pragma once

#include <array>
#include <optional>

#include "bellows/control/plan.h"
#include "control/planner/guards.h"

namespace bellows::internal {

class Health {
 public:
  PoolStatus Observe(const Snapshot& snapshot, const Census& census, const Bounds& bounds,
                     PlannerState& planner);

  void Persist(Archive& archive) {
    archive(backlog_since_, below_floor_since_, outside_changes_, planning_bound_rounds_,
            floor_unreachable_, rival_);
  }

 private:
  void WatchLoad(const Snapshot& snapshot, const Census& census, PlannerState& planner);
  void WatchFloor(const Census& census, const Bounds& bounds, PlannerState& planner);
  void WatchRivals(PlannerState& planner);

  std::optional<Time> backlog_since_;
  std::optional<Time> below_floor_since_;
  // The latest rounds that found one, newest first.
  std::array<std::optional<Time>, 3> outside_changes_;
  int planning_bound_rounds_ = 0;
  bool floor_unreachable_ = false;
  bool rival_ = false;
};

}  // namespace bellows::internal
