// Finds out from a host's totals that more instances would do its queue no good. There are two
// ways:
//
//  - The queue is stuck: slots are free, yet no job starts. Growth stops at once. If that lasts, it
//    is reported, and the pool goes back to about the size that it had before the queue.
//  - Jobs run, but something else limits how many complete; see throughput_limit.h.
//
// All that it has found is forgotten when the queue empties. What it has measured outlasts a short
// break, since a pool that grows fast keeps catching up with its queue.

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
  // Readings in a row with jobs queued, and the breaks between them while the pool grows.
  struct Spell {
    // Whether an empty queue at this time ends it.
    bool EndsAt(Time now) const;
    // How long nothing must start for the queue to be stuck.
    Duration patience() const;
    void Persist(Archive& archive);

    int instances_before = 0;
    // When jobs were last queued, or instances booting.
    Time last_strained{};
    // Of the latest reading.
    Time measured{};
    std::optional<std::int64_t> starts{};
    std::int64_t completions = 0;
    std::int64_t slots = 0;
    int busy_instances = 0;

    // Since when slots have been free and no job has started.
    std::optional<Time> idle_since{};
    // The longest such time that ended in a start.
    Duration longest_pause{};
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
