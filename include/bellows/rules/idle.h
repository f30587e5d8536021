// How long each instance has been idle.
//
// Idleness runs from the last round in which an instance was new, had a busy slot, or had started
// a job since the round before. An instance that is no longer listed is forgotten. Nothing is
// allocated once warm. Threads: one at a time.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "bellows/model/snapshot.h"
#include "bellows/model/time.h"
#include "bellows/rules/roster.h"

namespace bellows {
namespace internal {

struct Activity {
  // Sets the status's idle time, in place since copying an optional stalls the processor.
  // `restart` counts as work.
  constexpr void Note(const Instance& instance, Time now, bool restart, InstanceStatus& status) {
    const bool busy = instance.busy_slots > 0;
    if (busy || restart || instance.jobs_started != jobs_started) {
      last_work = now;
      jobs_started = instance.jobs_started;
    }
    if (busy) {
      status.idle_for.reset();
    } else {
      status.idle_for = Elapsed(last_work, now);
    }
  }

  Time last_work = Time::min();
  std::int64_t jobs_started = 0;
};

}  // namespace internal

class IdleTracker {
 public:
  // Call in every round, with every instance. Returns a status for each, valid until the next call.
  // One listed without slots has `slots_per_instance`.
  std::span<const InstanceStatus> Observe(std::span<const Instance> instances, Time now,
                                          int slots_per_instance = 1) {
    // A clock that stepped back must not back-date work.
    latest_ = std::max(latest_, now);
    roster_.Match(instances);
    roster_.Commit(instances, [](const auto& /*gone*/) {});
    statuses_.resize(instances.size());
    for (std::size_t i = 0; i < instances.size(); ++i) {
      const Instance& instance = instances[i];
      internal::Activity& activity = roster_.entries()[i].record;
      const bool restart =
          activity.last_work == Time::min() || instance.state == InstanceState::kBooting;
      statuses_[i].state = instance.state;
      statuses_[i].slots = instance.slots.value_or(slots_per_instance);
      activity.Note(instance, latest_, restart, statuses_[i]);
    }
    return statuses_;
  }

 private:
  Time latest_ = Time::min();
  internal::Roster<internal::Activity> roster_;
  std::vector<InstanceStatus> statuses_;
};

}  // namespace bellows
