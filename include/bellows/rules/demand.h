// How much of a backlog more slots could serve, in a pool that tenants share.
// Threads: pure functions.

#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "bellows/model/count.h"
#include "bellows/model/snapshot.h"

namespace bellows {

struct Tenant {
  std::int64_t queued = 0;
  std::int64_t busy_slots = 0;
  // A fixed quota. Leave it unset for one that is a share of the pool, and so grows with it.
  std::optional<std::int64_t> max_slots{};
};

// The tenants' summed load, without the jobs that a quota would keep waiting in a pool of any size.
constexpr Load ServiceableLoad(std::span<const Tenant> tenants) {
  Load load;
  for (const Tenant& tenant : tenants) {
    const std::int64_t serviceable =
        tenant.max_slots
            ? std::min(tenant.queued, internal::Excess(*tenant.max_slots, tenant.busy_slots))
            : tenant.queued;
    load.queued = internal::AddCounts(load.queued, serviceable);
    load.busy_slots = internal::AddCounts(load.busy_slots, tenant.busy_slots);
  }
  return load;
}

// Slots stand free while work waits to be planned: planning is the bottleneck, not the pool.
constexpr bool IsPlanningBound(const Load& load, std::int64_t ready_slots) {
  return internal::Excess(ready_slots, load.busy_slots) > 0 && load.queued <= 0 &&
         load.unplanned > 0;
}

}  // namespace bellows
