// The outcome of one round, holds included. Explain() in explain.h turns it into a line of text.
// Threads: plain values.

#pragma once

#include <optional>

#include "bellows/model/cause.h"
#include "bellows/model/objective.h"
#include "bellows/model/reason.h"

namespace bellows {

struct Decision {
  // Booting instances count as there, draining ones as gone.
  int current_instances = 0;
  // The strategy's raw wish; the current size if it had none.
  int wanted_instances = 0;
  int target_instances = 0;
  Cause cause{};
  // The last guard that moved the target.
  Guard held_by = Guard::kNone;
  // The strategy lacked data that it needs, or the round failed.
  bool blind = false;
  // Nothing is done about the target.
  bool dry_run = false;
  // Set if the strategy works to an objective.
  std::optional<ObjectiveStatus> objective{};

  constexpr bool grows() const { return target_instances > current_instances; }
  constexpr bool shrinks() const { return target_instances < current_instances; }
  constexpr bool holds() const { return target_instances == current_instances; }

  bool operator==(const Decision&) const = default;
};

}  // namespace bellows
