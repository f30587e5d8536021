// What the strategies that read each instance's signals share.

#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "bellows/model/snapshot.h"
#include "bellows/strategy/context.h"

namespace bellows::internal {

// The planner's view, which already shows a drain or a return that is under way.
inline InstanceState StateOfListed(const Snapshot& snapshot, const Context& context,
                                   std::size_t index) {
  return index < context.instances.size() ? context.instances[index].state
                                          : snapshot.instances[index].state;
}

inline bool AnyInstanceHas(const Snapshot& snapshot, std::string_view signal) {
  return std::ranges::any_of(snapshot.instances, [&](const Instance& each) {
    return std::ranges::find(each.signals, signal, &Signal::name) != each.signals.end();
  });
}

inline Cause BadSampleCause(std::string_view signal, double value) {
  return {.reason = Reason::kBadSample,
          .text = "{subject} has the bad sample {}",
          .facts = {value},
          .subject = signal};
}

// ReadSignal() for what cannot be negative. JMX and Kafka, for two, say "not available" with -1.
inline Reading<double> ReadAmount(std::span<const Signal> signals, std::string_view name,
                                  const Context& context) {
  Reading<double> reading = ReadSignal(signals, name, context);
  if (reading.value && *reading.value < 0) return {.problem = BadSampleCause(name, *reading.value)};
  return reading;
}

// Zero if there is no such signal.
inline Duration AgeOf(std::span<const Signal> signals, std::string_view name) {
  const auto signal = std::ranges::find(signals, name, &Signal::name);
  return signal == signals.end() ? Duration::zero() : signal->age;
}

// The mean over the current instances, which may differ in size.
inline double MeanSlots(const Context& context) {
  if (context.current_instances <= 0 || context.capacity_slots <= 0) {
    return std::max(context.slots_per_instance, 1);
  }
  return static_cast<double>(context.capacity_slots) / context.current_instances;
}

// The fewest instances that still have `needed_slots` if the largest go first; zero if all are of
// the usual size. Otherwise a victim may take slots with it that the same load launches again.
//
//   least = current - floor((capacity - needed slots) / the slots of the largest instance)
inline int LeastThatKeep(double needed_slots, const Snapshot& snapshot, const Context& context) {
  if (!(needed_slots > 0)) return 0;
  int largest = context.booting_instances > 0 ? context.slots_per_instance : 1;
  for (std::size_t i = 0; i < context.instances.size(); ++i) {
    const InstanceStatus& each = context.instances[i];
    if (each.slots <= largest || !TakesWork(each.state)) continue;
    if (i >= snapshot.instances.size() || snapshot.instances[i].managed) largest = each.slots;
  }
  const bool usual = context.capacity_slots ==
                     std::int64_t{context.current_instances} * context.slots_per_instance;
  if (usual && (largest <= context.slots_per_instance || context.pool_kind == PoolKind::kCount)) {
    return 0;
  }
  const double surplus = static_cast<double>(context.capacity_slots) - needed_slots;
  return context.current_instances - FloorToCount(surplus / largest);
}

}  // namespace bellows::internal
