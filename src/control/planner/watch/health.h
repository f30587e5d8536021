// Conditions that change no decision but that an operator should hear of, once when each begins.

#pragma once

#include <array>
#include <optional>

#include "bellows/control/plan.h"
#include "control/planner/guards.h"
#include "strategy/streak.h"

namespace bellows::internal {

// Null if the load is missing or stale.
const Load* FreshLoad(const Snapshot& snapshot, const PoolOptions& options);

class Health {
 public:
  // `load` is from FreshLoad().
  PoolStatus Observe(const Load* load, const Census& census, const Bounds& bounds,
                     PlannerState& planner);

  void Persist(Archive& archive) {
    archive(backlog_since_, below_floor_since_, outside_changes_, planning_bound_.rounds,
            floor_unreachable_, rival_);
  }
  void PersistVersion2(Archive& archive) { archive(planning_bound_.since, told_planning_bound_); }

 private:
  void WatchLoad(const Load* load, const Census& census, PlannerState& planner);
  void WatchFloor(const Census& census, const Bounds& bounds, PlannerState& planner);
  void WatchRivals(PlannerState& planner);

  std::optional<Time> backlog_since_;
  std::optional<Time> below_floor_since_;
  // The latest rounds that found one, newest first.
  std::array<std::optional<Time>, 3> outside_changes_;
  Streak planning_bound_;
  bool told_planning_bound_ = false;
  bool floor_unreachable_ = false;
  bool rival_ = false;
};

}  // namespace bellows::internal
