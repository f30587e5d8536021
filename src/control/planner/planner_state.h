// What the parts of a planner share, for as long as it lives.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "bellows/control/plan.h"
#include "bellows/control/pool_options.h"
#include "bellows/model/count.h"
#include "bellows/rules/backoff.h"
#include "bellows/strategy/archive.h"

namespace bellows::internal {

// How changes in one direction have fared.
struct Outcomes {
  // Failures within one round count as one.
  void NoteFailure(Time now) {
    if (failures == 0 || last_failure != now) failures = ToCount(AddCounts(failures, 1));
    last_failure = now;
  }

  bool BackingOff(const BackoffOptions& backoff, Time now) const {
    return Elapsed(last_failure, now) < BackoffDelay(backoff, failures);
  }

  void Persist(Archive& archive) { archive(last_success, last_failure, failures); }

  std::optional<Time> last_success;
  Time last_failure{};
  int failures = 0;
};

struct PlannerState {
  void Report(Event::Kind kind, std::string_view id = {}, Duration duration = {}) {
    events.push_back({.kind = kind, .id = std::string(id), .duration = duration});
  }

  // Whether the pool must be left as it is, apart from taking back drains.
  bool frozen() const { return standby || options.dry_run || (growing_paused && shrinking_paused); }

  PoolOptions options;

  // These describe the latest round.
  Time now{};
  bool after_gap = false;
  bool standby = false;
  bool growing_paused = false;
  bool shrinking_paused = false;
  // Someone else has changed the pool since the previous round.
  bool changed_outside = false;

  // These carry over from round to round.
  Outcomes growth;
  Outcomes shrinking;
  // Of the latest action.
  std::uint64_t last_serial = 0;
  // Not yet handed to the host.
  std::vector<Event> events;
};

}  // namespace bellows::internal
