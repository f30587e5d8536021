// Reads the `dynamic-allocation.*` properties of an Apache Amoro optimizer group:
//
//   const AmoroImport group = ImportAmoro(properties);
//   if (group.enabled && group.status().ok()) Planner::Create(group.pool, Backlog(group.backlog));
//
// It takes and refuses what Amoro does, in Amoro's syntax, where a bare number is milliseconds and
// "5m" is an error. docs/configuration.md lists the few differences. Threads: pure functions.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "bellows/control/pool_options.h"
#include "bellows/strategy/backlog.h"

namespace bellows {

struct AmoroError {
  enum class Kind : std::uint8_t {
    kBadFlag,
    kBadInteger,
    kBadDuration,
    kExternalPool,
    kMaxRequired,
    kMinNegative,
    kMaxBelowMin,
    kMaxAboveLimit,
    kUnitBelowOne,
    kUnitAboveMax,
    kFloorUnreachable,
    kIdleTooShort,
    kNotPositive,
    kSustainedAboveHalfIdle,
  };

  Kind kind = Kind::kBadFlag;
  std::string key{};
  // Names the key, the value and what is allowed.
  std::string message{};
};

struct AmoroImport {
  // One line for each error.
  absl::Status status() const;

  bool enabled = false;
  // Sound only if enabled and without errors. Even otherwise, min_slots is the floor that Amoro
  // would keep. Properties do not hold the pool's name.
  PoolOptions pool{};
  BacklogOptions backlog{};
  // The first is the one at which Amoro stops.
  std::vector<AmoroError> errors{};
  // Keys that are deprecated, or that Amoro ignores though they look like its own.
  std::vector<std::string> warnings{};
};

struct AmoroOptions {
  // Someone else launches all of the group's optimizers, so it cannot be scaled.
  bool external = false;
};

AmoroImport ImportAmoro(const std::map<std::string, std::string>& properties,
                        const AmoroOptions& options = {});

}  // namespace bellows
