#include "strategy/adaptive/queue_follower.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "bellows/model/count.h"
#include "strategy/adaptive/fading.h"

namespace bellows::internal::adaptive {
namespace {

// A size is taken to be safe at this multiple of one that was too small.
constexpr double kSafety = 1.15;
// A probe that fails makes the jobs of about this many lead times late, so the curve takes that
// divided by the late share to reach its flat part, within limits.
constexpr double kLateLeadsPerProbe = 0.7;
constexpr double kLeastQuietLeads = 10;
constexpr double kMostQuietLeads = 100;

}  // namespace

void QueueFollower::Restart(int instances) {
  queue_seconds_ = 0;
  quiet_leads_ = 0;
  top_ = instances;
  safe_ = instances;
}

int QueueFollower::Follow(std::int64_t queued, Seconds passed, Seconds lead,
                          const Context& context) {
  const double before = std::exchange(queued_, ToCount(queued));
  if (queued_ == 0) {
    queue_seconds_ = 0;
    quiet_leads_ += passed / lead;
    return std::min(Probe(), context.current_instances);
  }
  queue_seconds_ += passed.count();
  const double ready = context.ready_instances;
  const bool lasting = ready == 0 || Seconds(queue_seconds_) > objective_.wait / 2;
  const bool clearing = (before - queued_) * lead.count() > queued_ * passed.count();
  if (!lasting) return context.current_instances;

  quiet_leads_ = 0;
  top_ = context.current_instances;
  if (!clearing) {
    const double asked = queued_ / std::max(context.slots_per_instance, 1);
    top_ = std::max(top_, ready + std::min(std::ceil(asked), std::max(ready, 1.0)));
    if (queued_ >= before) safe_ = kSafety * ready + 1;
  }
  return CeilToCount(top_);
}

// The curve is flat at the safe size, since a probe is most likely to fail just below it:
//
//   left = 1 - quiet time / the time to the flat part
//   size = safe + (top - safe) x left^3 while left > 0, and then safe + safe x left^3
int QueueFollower::Probe() const {
  const double flat_at = std::clamp(kLateLeadsPerProbe / std::max(objective_.late_share, 1e-9),
                                    kLeastQuietLeads, kMostQuietLeads);
  const double left = 1 - quiet_leads_ / flat_at;
  const double safe = std::min(safe_, top_);
  return CeilToCount(safe + (left > 0 ? top_ - safe : safe) * left * left * left);
}

void QueueFollower::Persist(Archive& archive) {
  PersistAmounts(archive, queued_, queue_seconds_, quiet_leads_, top_, safe_);
}

}  // namespace bellows::internal::adaptive
