// What a workload's status means for its snapshot, in and out of a rollout.

#pragma once

#include <chrono>
#include <cstddef>
#include <optional>

#include "bellows/model/snapshot.h"
#include "bellows/model/time.h"

namespace bellows::internal {

// Each count is unset if the kind does not report it.
struct WorkloadStatus {
  std::optional<int> ready{};
  // The pods that a rollout has yet to replace.
  std::optional<int> outdated{};
  // Kubernetes says that the rollout has missed its deadline.
  bool overdue = false;
  // A hash of the pod template, whose change starts a rollout.
  std::size_t revision = 0;
};

class RolloutWatch {
 public:
  // The default of a Deployment's progressDeadlineSeconds, which other kinds lack.
  static constexpr Duration kPatience = std::chrono::minutes(10);

  // `snapshot` has the counts of the scale subresource. Sets its ready count, takes a surge out of
  // its observed count, and may pause shrinking.
  void Apply(const WorkloadStatus& status, Time now, Snapshot& snapshot);

 private:
  bool Stuck(int pods_to_go, bool overdue, Time now);

  // Only a new low is progress, so pods that crash and return, or that we add, are none.
  int fewest_to_go_ = 0;
  Time stuck_from_;
  std::size_t revision_ = 0;
};

}  // namespace bellows::internal
