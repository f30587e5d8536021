// A workload's pods: their states, and the hint that tells a ReplicaSet which to delete first.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "adapters/kubernetes/api_client.h"
#include "bellows/model/snapshot.h"

namespace bellows::run {

struct Pod {
  std::string name{};
  InstanceState state = InstanceState::kBooting;
  int deletion_cost = 0;
  // ListPods() leaves this to the caller.
  int busy_slots = 0;
};

// Without those that have ended, or are long past their grace period.
absl::StatusOr<std::vector<Pod>> ListPods(internal::ApiClient& api, const std::string& selector);

struct CostChange {
  bool operator==(const CostChange&) const = default;

  std::string pod{};
  // Unset takes the annotation away.
  std::optional<int> cost{};
};

// The fewest changes after which the least busy pods go, once the workload is cut to `replicas`.
std::vector<CostChange> CostChanges(std::vector<Pod> pods, int replicas);

// A pod that has gone is no failure.
absl::Status Apply(internal::ApiClient& api, std::span<const CostChange> changes, Time deadline);

}  // namespace bellows::run
