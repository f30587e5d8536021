#include "control/planner/health.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "bellows/rules/demand.h"

namespace bellows::internal {
namespace {

// How long `condition` has held without a break.
Duration HeldFor(bool condition, std::optional<Time>& since, Time now) {
  since = condition ? std::optional(since.value_or(now)) : std::nullopt;
  return Elapsed(since.value_or(now), now);
}

}  // namespace

PoolStatus Health::Observe(const Snapshot& snapshot, const Census& census, const Bounds& bounds,
                           PlannerState& planner) {
  WatchLoad(snapshot, census, planner);
  WatchFloor(census, bounds, planner);
  WatchRivals(planner);
  return {.ready_instances = census.ready_instances,
          .booting_instances = census.booting_instances,
          .draining_instances = census.draining_instances,
          .min_instances = bounds.min_instances,
          .max_instances = bounds.max_instances,
          .launch_failures = planner.growth.failures,
          .backlog_age = Elapsed(backlog_since_.value_or(planner.now), planner.now),
          .floor_unreachable = floor_unreachable_,
          .rival_controller = rival_};
}

void Health::WatchLoad(const Snapshot& snapshot, const Census& census, PlannerState& planner) {
  const bool fresh = snapshot.load && snapshot.load->age <= planner.options.max_signal_age;
  HeldFor(fresh && snapshot.load->queued > 0, backlog_since_, planner.now);
  const bool bound = fresh && IsPlanningBound(*snapshot.load, census.joined_slots);
  planning_bound_rounds_ = bound ? ToCount(AddCounts(planning_bound_rounds_, 1)) : 0;
  // One such round is just a plan in the making.
  if (planning_bound_rounds_ == 2) planner.Report(Event::Kind::kPlanningBound);
}

void Health::WatchFloor(const Census& census, const Bounds& bounds, PlannerState& planner) {
  const bool below = census.ready_instances < bounds.min_instances && !planner.frozen();
  const bool overdue =
      HeldFor(below, below_floor_since_, planner.now) >= planner.options.boot_timeout;
  const bool unreachable = bounds.conflict || (below && (overdue || planner.growth.failures > 0));
  if (!std::exchange(floor_unreachable_, unreachable) && unreachable) {
    planner.events.push_back(
        {.kind = Event::Kind::kFloorUnreachable, .instances = bounds.min_instances});
  }
}

// Three rounds with outside changes within max(30 min, 10 x interval). A shorter span would miss
// a fight that has to wait out a boot timeout in each turn.
void Health::WatchRivals(PlannerState& planner) {
  if (std::exchange(planner.changed_outside, false)) {
    outside_changes_ = {planner.now, outside_changes_[0], outside_changes_[1]};
  }
  const Duration tenth = std::max<Duration>(std::chrono::minutes(3), planner.options.interval);
  const bool rival =
      outside_changes_[2] && Elapsed(*outside_changes_[2], planner.now) / 10 <= tenth;
  if (!std::exchange(rival_, rival) && rival) planner.Report(Event::Kind::kRivalController);
}

}  // namespace bellows::internal
