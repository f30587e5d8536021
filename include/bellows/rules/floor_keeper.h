// Keeps a pool at its floor without hammering a provider that does not deliver.
//
// Checks come BackoffDelay(attempt) apart, and each one that finds the pool short asks for the
// missing slots. Once the back-off is at its longest the floor is reported as unreachable. It is
// still retried, and never lowered. Threads: pure functions.

#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

#include "bellows/model/count.h"
#include "bellows/model/time.h"
#include "bellows/rules/backoff.h"

namespace bellows {

struct FloorKeeperOptions {
  std::int64_t min_slots = 0;
  // With these, a pool that stays short is asked for at 5, 15 and 30 minutes, and reported at 50.
  BackoffOptions backoff = {.step = std::chrono::minutes(5), .max_steps = 4};
};

struct FloorKeeperState {
  std::optional<Time> last_check{};
  int attempt = 1;
  bool unreachable = false;

  bool operator==(const FloorKeeperState&) const = default;
};

struct FloorKeeperStep {
  std::int64_t add_slots = 0;
  bool unreachable = false;
  FloorKeeperState state{};
};

// Count booting slots in `capacity_slots`, or a slow boot is ordered again.
constexpr FloorKeeperStep KeepFloor(const FloorKeeperOptions& options,
                                    const FloorKeeperState& state, std::int64_t capacity_slots,
                                    Time now) {
  const std::int64_t missing = internal::Excess(options.min_slots, capacity_slots);
  if (!state.last_check) return {.state = {.last_check = now}};
  if (Elapsed(*state.last_check, now) < BackoffDelay(options.backoff, state.attempt)) {
    return {.unreachable = state.unreachable && missing > 0, .state = state};
  }
  if (missing == 0) return {.state = {.last_check = now}};
  const bool unreachable = state.attempt >= options.backoff.max_steps;
  return {.add_slots = missing,
          .unreachable = unreachable,
          .state = {.last_check = now,
                    .attempt = unreachable ? state.attempt : state.attempt + 1,
                    .unreachable = unreachable}};
}

}  // namespace bellows
