// Tells, from nothing but counts, why fewer instances are ready than were requested.
//
// A fall in the ready count is put down to instances that turned unready, and the rest of the
// shortfall to boots. Broken instances are made up for at once. Overdue boots are made up for only
// as far as new ones succeed, since the cause is often one that would stop those too.

#pragma once

#include <optional>

#include "control/planner/driver.h"
#include "control/planner/sustained.h"

namespace bellows::internal {

class Readiness {
 public:
  // Reads the census's ready and current instances, and fills in what became of the others.
  void Observe(Census& census, PlannerState& planner);

  void Persist(Archive& archive);

 private:
  void WatchUnready(int ready, PlannerState& planner);
  // Returns how many overdue ones to make up for.
  int WatchBoots(int requested, int ready, PlannerState& planner);

  std::optional<int> last_ready_;
  // Each of these three is a part of the one before.
  int unready_ = 0;
  int broken_ = 0;
  int written_off_ = 0;
  int overdue_ = 0;
  // How many were ready when boots first were overdue.
  int ready_at_deadline_ = 0;
  Sustained unready_for_long_;
  Sustained requested_for_long_;
};

}  // namespace bellows::internal
