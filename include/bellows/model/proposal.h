// What a strategy wants.
//
// A proposal is a level, not a step: repeat it until the pool shows it or its cause ends.
// Threads: plain values.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "bellows/model/cause.h"
#include "bellows/model/objective.h"
#include "bellows/model/reason.h"

namespace bellows {

struct Proposal {
  enum class Kind : std::uint8_t {
    kAbstain,  // No opinion.
    kSize,
    kUnknown,  // Blind: the pool must not shrink, though others may still grow it.
  };

  static constexpr Proposal Size(int instances, const Cause& cause = {}) {
    return {
        .kind = Kind::kSize, .instances = instances, .wanted_instances = instances, .cause = cause};
  }
  static constexpr Proposal Abstain(const Cause& cause = {.reason = Reason::kNoOpinion}) {
    return {.kind = Kind::kAbstain, .cause = cause};
  }
  static constexpr Proposal Unknown(const Cause& cause = {.reason = Reason::kMissingData}) {
    return {.kind = Kind::kUnknown, .cause = cause};
  }

  // Moves a size to `limit` and, if that changes it, names `guard`. The raw wish is kept.
  constexpr Proposal& HoldAt(int limit, Guard guard) {
    if (limit != instances) held_by = guard;
    instances = limit;
    return *this;
  }

  Kind kind = Kind::kAbstain;
  int instances = 0;
  // The raw wish, before any ramp, window or limit.
  int wanted_instances = 0;
  Guard held_by = Guard::kNone;
  Cause cause{};
  // Who should go first if the pool shrinks, as indices into Snapshot::instances. A preference,
  // never a count. The strategy keeps the storage valid until it is asked again.
  std::span<const std::size_t> victims{};
  // Set by a strategy that works to an objective. Combinators pass it on.
  std::optional<ObjectiveStatus> objective{};
  // How many of `instances` are wanted whatever the load, as by a schedule. A stall spares them.
  int floor_instances = 0;
};

}  // namespace bellows
