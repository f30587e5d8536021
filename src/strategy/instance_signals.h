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
  return std::any_of(snapshot.instances.begin(), snapshot.instances.end(), [&](const auto& each) {
    return std::any_of(each.signals.begin(), each.signals.end(),
                       [&](const Signal& own) { return own.name == signal; });
  });
}

// The mean over the current instances, which may differ in size.
inline double MeanSlots(const Context& context) {
  if (context.current_instances <= 0 || context.capacity_slots <= 0) {
    return std::max(context.slots_per_instance, 1);
  }
  return static_cast<double>(context.capacity_slots) / context.current_instances;
}

}  // namespace bellows::internal
