#include "bellows/control/pool_options.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/option_check.h"

namespace bellows {

absl::Status Check(const PoolOptions& options) {
  constexpr std::size_t kMaxNameBytes = 253;
  constexpr Duration kZero = Duration::zero();
  const int least_max = std::clamp(options.min_instances, 0, kMaxPoolInstances);
  internal::OptionCheck check("pool");
  if (options.name.empty() || options.name.size() > kMaxNameBytes) {
    check.Require(false, "name", fmt::format("{} bytes long", options.name.size()),
                  fmt::format("1 to {} bytes", kMaxNameBytes));
  }
  check.Between("min_instances", options.min_instances, 0, kMaxPoolInstances)
      .Between("max_instances", options.max_instances, least_max, kMaxPoolInstances)
      .AtLeast("slots_per_instance", options.slots_per_instance, 1)
      .AtLeast("min_slots", options.min_slots, 0)
      .AtLeast("max_slots", options.max_slots.value_or(options.min_slots), options.min_slots)
      .Above("interval", options.interval, kZero)
      .AtLeast("max_signal_age", options.max_signal_age, kZero)
      .Between("fallback_instances", options.fallback_instances.value_or(0), 0, kMaxPoolInstances)
      .AtLeast("fallback_after_rounds", options.fallback_after_rounds, 1)
      .AtLeast("warm_up", options.warm_up, kZero)
      .AtLeast("grow_cooldown", options.grow_cooldown, kZero)
      .AtLeast("shrink_cooldown", options.shrink_cooldown, kZero)
      .Above("boot_timeout", options.boot_timeout, kZero)
      .AtLeast("drain_timeout", options.drain_timeout.value_or(kZero), kZero)
      .AtLeast("max_draining_instances", options.max_draining_instances.value_or(0), 0)
      .Above("action_timeout", options.action_timeout, kZero)
      .AtLeast("backoff.step", options.backoff.step, kZero)
      .AtLeast("backoff.max_steps", options.backoff.max_steps, 1);
  return check.status();
}

}  // namespace bellows
