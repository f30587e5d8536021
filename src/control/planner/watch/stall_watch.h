// Finds out from a host's totals that more instances would do its queue no good. There are two
// ways:
//
//  - The queue is stuck: slots are free, yet no job starts. Growth stops at once. If that lasts, it
//    is reported, and the pool goes back to about the size that it had before the queue.
//  - Jobs run, but something else limits how many complete; see throughput_limit.h.
//
// All that it has found is forgotten when the queue empties.

#pragma once

#include <cstdint>
#include <optional>

#include "control/planner/driver.h"
#include "control/planner/sustained.h"
#include "control/planner/watch/throughput_limit.h"

namespace bellows::internal {

class StallWatch {
 public:
  // Returns how many instances are of use, if that is limited and stall_guard is set. `load` is
  // null if there is none to trust.
  std::optional<int> Observe(const Load* load, const Census& census, PlannerState& planner);

  // The totals behind its findings have come into doubt.
  void Forget() { spell_.reset(); }

  bool stalled() const { return spell_ && (spell_->stuck || spell_->throughput.confirmed()); }

  void Persist(Archive& archive) { archive(settled_slots_, has_observed_, spell_); }

 private:
  // Readings in a row with jobs queued.
  struct Spell {
    void Persist(Archive& archive);

    int instances_before = 0;
    // Of the latest reading.
    Time measured{};
    std::optional<std::int64_t> starts{};
    std::int64_t completions = 0;
    std::int64_t slots = 0;
    int busy_instances = 0;

    // Since when slots have been free and no job has started.
    std::optional<Time> idle_since{};
    bool stuck = false;
    ThroughputLimit throughput{};
  };

  void Read(const Load& load, std::int64_t settled_slots, const Census& census,
            PlannerState& planner);
  std::optional<int> UsefulInstances(const Census& census, const PoolOptions& options) const;

  // Slots that are certain to have been ready when the load was measured.
  Sustained settled_slots_;
  bool has_observed_ = false;
  std::optional<Spell> spell_;
};

}  // namespace bellows::internal
