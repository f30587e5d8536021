#include "run/pods.h"

#include <algorithm>
#include <chrono>
#include <tuple>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "adapters/kubernetes/names.h"
#include "base/status.h"

namespace bellows::run {
namespace {

using internal::JsonAt;
using internal::JsonTextAt;

constexpr const char* kCostAnnotation = "controller.kubernetes.io/pod-deletion-cost";
// Our costs are this plus the pod's busy slots. They stand apart so that we know them again.
constexpr int kIdleCost = -1'000'000;
constexpr int kMostCountedSlots = 99'999;

bool HasOurCost(const Pod& pod) {
  return pod.deletion_cost >= kIdleCost && pod.deletion_cost <= kIdleCost + kMostCountedSlots;
}

std::optional<absl::Time> TimeAt(const nlohmann::json& json,
                                 std::initializer_list<const char*> keys) {
  absl::Time time;
  if (!absl::ParseTime(absl::RFC3339_full, JsonTextAt(json, keys), &time, nullptr)) {
    return std::nullopt;
  }
  return time;
}

// Unset for a pod that no longer counts.
std::optional<InstanceState> StateOfPod(const nlohmann::json& pod) {
  if (const std::optional<absl::Time> end = TimeAt(pod, {"metadata", "deletionTimestamp"})) {
    // That is when its grace period ends. A pod on a lost node is listed for ever after.
    return absl::Now() < *end + absl::Minutes(1) ? std::optional(InstanceState::kDraining)
                                                 : std::nullopt;
  }
  for (const nlohmann::json& condition : JsonAt(pod, {"status", "conditions"})) {
    if (JsonTextAt(condition, {"type"}) != "Ready") continue;
    if (JsonTextAt(condition, {"status"}) == "True") return InstanceState::kReady;
    // As for an HPA: a pod has been ready if this changed well after its start.
    const std::optional<absl::Time> start = TimeAt(pod, {"status", "startTime"});
    if (start && TimeAt(condition, {"lastTransitionTime"}) > *start + absl::Seconds(30)) {
      return InstanceState::kUnready;
    }
  }
  return InstanceState::kBooting;
}

}  // namespace

absl::StatusOr<std::vector<Pod>> ListPods(internal::ApiClient& api, const std::string& selector) {
  const std::string parameters =
      "labelSelector=" + internal::PercentEncoded(selector) +
      "&fieldSelector=" + internal::PercentEncoded("status.phase!=Failed,status.phase!=Succeeded");
  std::vector<Pod> pods;
  RETURN_IF_ERROR(api.List(
      {.path = api.Path("v1", "pods"),
       .parameters = parameters,
       .unread = {"managedFields", "spec", "containerStatuses"}},
      internal::ListSource::kCache, [&](const nlohmann::json& item) {
        const std::optional<InstanceState> state = StateOfPod(item);
        Pod pod = {.name = JsonTextAt(item, {"metadata", "name"})};
        if (!state || !internal::IsDnsName(pod.name)) return;
        pod.state = *state;
        const std::string cost = JsonTextAt(item, {"metadata", "annotations", kCostAnnotation});
        if (!absl::SimpleAtoi(cost, &pod.deletion_cost)) pod.deletion_cost = 0;
        pods.push_back(std::move(pod));
      }));
  return pods;
}

std::vector<CostChange> CostChanges(std::vector<Pod> pods, int replicas) {
  std::erase_if(pods, [](const Pod& pod) { return pod.state == InstanceState::kDraining; });
  // A ReplicaSet deletes the pods that are not ready first, whatever they cost.
  std::ranges::stable_sort(pods, {}, [](const Pod& pod) {
    return std::tuple(TakesWork(pod.state), HasOurCost(pod) ? 0 : pod.deletion_cost, pod.busy_slots,
                      !HasOurCost(pod));
  });
  std::vector<CostChange> changes;
  auto victims_left = std::ssize(pods) - replicas;
  for (const Pod& pod : pods) {
    const bool is_victim = victims_left-- > 0;
    if (pod.deletion_cost != 0 && !HasOurCost(pod)) continue;
    std::optional<int> cost;
    if (is_victim) cost = kIdleCost + std::clamp(pod.busy_slots, 0, kMostCountedSlots);
    if (cost.value_or(0) != pod.deletion_cost) changes.push_back({pod.name, cost});
  }
  return changes;
}

absl::Status Apply(internal::ApiClient& api, std::span<const CostChange> changes, Time deadline) {
  for (const CostChange& change : changes) {
    nlohmann::json patch;
    patch["metadata"]["annotations"][kCostAnnotation] =
        change.cost ? nlohmann::json(std::to_string(*change.cost)) : nullptr;
    const absl::Status status = api.Call({.verb = internal::ApiRequest::Verb::kMergePatch,
                                          .path = api.Path("v1", "pods", change.pod),
                                          .body = internal::ToJsonText(patch),
                                          .deadline = deadline})
                                    .status();
    if (!absl::IsNotFound(status)) RETURN_IF_ERROR(status);
  }
  return absl::OkStatus();
}

}  // namespace bellows::run
