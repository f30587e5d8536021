// Picks idle instances to remove.
//
// A victim is managed, has been idle for idle_timeout, and leaves at least min_slots behind.
// The longest idle goes first; on a tie the larger, then the lower id. After a pick, nothing is
// picked for the cooldown. Ask only when DecideScaleUp() reports no demand.
// Threads: pure functions.

#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "bellows/model/count.h"
#include "bellows/model/snapshot.h"
#include "bellows/model/time.h"

namespace bellows {

struct ScaleDownOptions {
  // Booting and draining slots do not count towards it.
  std::int64_t min_slots = 0;
  // Longer rides out more dips, but pays for idle instances meanwhile.
  Duration idle_timeout = std::chrono::minutes(5);
  Duration cooldown = std::chrono::minutes(1);
  // The most victims of one pick. Unset: all that are idle.
  std::optional<int> max_shrink_instances = 1;
};

struct ScaleDownState {
  std::optional<Time> last_step{};

  bool operator==(const ScaleDownState&) const = default;
};

struct ScaleDownInput {
  std::span<const Instance> instances{};
  // One for each instance, from IdleTracker.
  std::span<const InstanceStatus> statuses{};
};

namespace internal {

constexpr bool CoolingDown(std::optional<Time> last_step, Duration cooldown, Time now) {
  return last_step && Elapsed(*last_step, now) < cooldown;
}

}  // namespace internal

// Replaces `victims` with indices into the instances, and returns the next state.
inline ScaleDownState ChooseVictims(const ScaleDownOptions& options, const ScaleDownState& state,
                                    const ScaleDownInput& input, Time now,
                                    std::vector<std::size_t>& victims) {
  victims.clear();
  if (internal::CoolingDown(state.last_step, options.cooldown, now)) return state;

  const auto slots_of = [&](std::size_t i) { return std::max(input.statuses[i].slots, 0); };
  // Who is idle cannot be predicted, so this neither branches on it nor reads the instances.
  victims.resize(std::min(input.instances.size(), input.statuses.size()));
  std::size_t idle = 0;
  std::int64_t slots = 0;
  for (std::size_t i = 0; i < victims.size(); ++i) {
    const InstanceStatus& status = input.statuses[i];
    if (!TakesWork(status.state) && status.state != InstanceState::kUnready) continue;
    slots += slots_of(i);
    victims[idle] = i;
    idle += static_cast<std::size_t>(status.idle_for.has_value());
  }
  victims.resize(idle);
  std::int64_t spare_slots = slots - internal::NonNegative(options.min_slots);
  std::erase_if(victims, [&](std::size_t i) {
    return *input.statuses[i].idle_for < options.idle_timeout || slots_of(i) > spare_slots ||
           !input.instances[i].managed;
  });

  const auto goes_first = [&](std::size_t a, std::size_t b) {
    const Duration idle_a = *input.statuses[a].idle_for;
    const Duration idle_b = *input.statuses[b].idle_for;
    if (idle_a != idle_b) return idle_a > idle_b;
    if (slots_of(a) != slots_of(b)) return slots_of(a) > slots_of(b);
    return input.instances[a].id < input.instances[b].id;
  };
  const auto limit = static_cast<std::size_t>(
      std::max(options.max_shrink_instances.value_or(internal::kMaxCount), 0));
  // The rest is sorted only if one of the first turns out too large.
  const std::size_t first = limit < victims.size() ? limit : 0;
  const auto rest = victims.begin() + static_cast<std::ptrdiff_t>(first);
  std::partial_sort(victims.begin(), rest, victims.end(), goes_first);

  std::size_t picked = 0;
  for (std::size_t next = 0; next < victims.size() && picked < limit; ++next) {
    if (next == first) std::sort(rest, victims.end(), goes_first);
    if (slots_of(victims[next]) > spare_slots) continue;
    spare_slots -= slots_of(victims[next]);
    victims[picked++] = victims[next];
  }
  victims.resize(picked);
  return picked > 0 ? ScaleDownState{.last_step = now} : state;
}

}  // namespace bellows
