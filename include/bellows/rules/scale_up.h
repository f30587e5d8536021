// Adds instances for a backlog that lasts, in steps that double.
//
//   floor  below min_slots, add what is missing at once
//   need   = busy + queued - capacity; with none, unplanned work in a full pool asks for a probe
//   gate   the first step waits backlog_timeout, each later one sustained_timeout
//   ramp   add min(ceil(need / slots_per_instance), ramp), where ramp runs 1, 2, 4, ...
//   cap    never past max_slots
//
// The caller keeps the state. Keep the returned one only if you act on the step.
// Threads: pure functions.

#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>
#include <optional>

#include "bellows/model/count.h"
#include "bellows/model/reason.h"
#include "bellows/model/time.h"

namespace bellows {

struct ScaleUpOptions {
  std::int64_t min_slots = 0;
  std::int64_t max_slots = std::numeric_limits<std::int64_t>::max();
  int slots_per_instance = 1;
  // Longer ignores more blips, but jobs wait.
  Duration backlog_timeout = std::chrono::minutes(1);
  Duration sustained_timeout = std::chrono::seconds(30);
};

struct ScaleUpState {
  std::optional<Time> demand_since{};
  std::optional<Time> last_step{};
  int ramp_instances = 1;

  bool operator==(const ScaleUpState&) const = default;
};

// Booting instances count as capacity. Draining ones, and the work on them, do not count.
struct ScaleUpInput {
  std::int64_t capacity_slots = 0;
  std::int64_t busy_slots = 0;
  std::int64_t queued = 0;
  std::int64_t unplanned = 0;
};

struct ScaleUpStep {
  int add_instances = 0;
  // What it would add with no gate, ramp or cap.
  int wanted_instances = 0;
  // The pool lacks capacity, so nothing should be removed, even if nothing is added yet.
  bool demand = false;
  // kBacklog, kProbe or kSteady.
  Reason reason = Reason::kSteady;
  // kMin, kGate, kRamp, kMax or kNone.
  Guard held_by = Guard::kNone;
  Duration backlog_age{};
  ScaleUpState state{};
};

constexpr ScaleUpStep DecideScaleUp(const ScaleUpOptions& options, const ScaleUpState& state,
                                    const ScaleUpInput& input, Time now) {
  using internal::CeilDiv, internal::Excess, internal::ToCount;
  const int slots = std::max(options.slots_per_instance, 1);
  const int room = ToCount(Excess(options.max_slots, input.capacity_slots) / slots);

  if (const int missing =
          ToCount(CeilDiv(Excess(options.min_slots, input.capacity_slots), slots))) {
    return {.add_instances = std::min(missing, room),
            .wanted_instances = missing,
            .demand = true,
            .held_by = missing > room ? Guard::kMax : Guard::kMin};
  }

  const std::int64_t need =
      Excess(internal::AddCounts(input.busy_slots, input.queued), input.capacity_slots);
  const bool probe = input.unplanned > 0 && Excess(input.capacity_slots, input.busy_slots) == 0;
  if (need == 0 && !probe) return {};

  const Time since = state.demand_since.value_or(now);
  ScaleUpStep step = {.wanted_instances = need > 0 ? ToCount(CeilDiv(need, slots)) : 1,
                      .demand = true,
                      .reason = need > 0 ? Reason::kBacklog : Reason::kProbe,
                      .backlog_age = Elapsed(since, now),
                      .state = state};
  step.state.demand_since = since;
  const bool gate_open = state.last_step
                             ? Elapsed(*state.last_step, now) >= options.sustained_timeout
                             : step.backlog_age >= options.backlog_timeout;
  if (!gate_open || room == 0) {
    step.held_by = room == 0 ? Guard::kMax : Guard::kGate;
    return step;
  }

  const int ramp = std::max(state.ramp_instances, 1);
  step.add_instances = std::min({step.wanted_instances, ramp, room});
  if (step.add_instances < step.wanted_instances) {
    step.held_by = room <= ramp ? Guard::kMax : Guard::kRamp;
  }
  step.state.ramp_instances = step.wanted_instances > ramp ? ToCount(std::int64_t{2} * ramp) : 1;
  step.state.last_step = now;
  return step;
}

}  // namespace bellows
