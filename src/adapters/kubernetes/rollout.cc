#include "adapters/kubernetes/rollout.h"

#include <algorithm>
#include <utility>

#include "base/either_pause.h"

namespace bellows::internal {

void RolloutWatch::Apply(const WorkloadStatus& status, Time now, Snapshot& snapshot) {
  const int requested = snapshot.requested_instances;
  const int listed = snapshot.observed_instances.value_or(requested);
  // Pods beyond the request are on their way out, and no size to keep.
  const int observed = std::min(listed, requested);
  snapshot.observed_instances = observed;
  if (status.ready) snapshot.ready_instances = std::min(*status.ready, observed);

  if (std::exchange(revision_, status.revision) != status.revision) fewest_to_go_ = 0;
  const int outdated = status.outdated.value_or(0);
  const bool stuck = Stuck(outdated, status.overdue, now);
  // A surge spreads the load over more pods than will stay, so each looks idler than it will be.
  if (listed > requested && outdated > 0 && !stuck) {
    snapshot.paused = EitherPause(snapshot.paused, Paused::kShrinking);
  }
}

bool RolloutWatch::Stuck(int pods_to_go, bool overdue, Time now) {
  if (fewest_to_go_ == 0 || pods_to_go < fewest_to_go_) {
    fewest_to_go_ = pods_to_go;
    stuck_from_ = After(now, kPatience);
  }
  if (overdue) stuck_from_ = now;
  return now >= stuck_from_;
}

}  // namespace bellows::internal
