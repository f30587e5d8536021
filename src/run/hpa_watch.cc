#include "run/hpa_watch.h"

#include <algorithm>
#include <chrono>

#include "base/status.h"

namespace bellows::run {
namespace {

using internal::JsonTextAt;

// An HPA names a kind, and a workload a resource. In doubt they are the same.
bool MayBeOfKind(internal::ApiClient& api, const kubernetes::WorkloadOptions& workload,
                 const std::string& kind) {
  if (workload.resource == "deployments") return kind == "Deployment";
  const absl::StatusOr<internal::ApiObject> group =
      api.Call({.verb = internal::ApiRequest::Verb::kDiscover,
                .path = internal::ApiClient::GroupPath(workload.api_version)});
  if (!group.ok()) return true;
  const nlohmann::json* const found =
      internal::FindEntry(group->At({"resources"}), "name", workload.resource);
  return found == nullptr || JsonTextAt(*found, {"kind"}) == kind;
}

}  // namespace

std::shared_ptr<const HpaWatch::Listing> HpaWatch::ListingOf(internal::ApiClient& api,
                                                             Duration max_age) {
  const Time now = std::chrono::steady_clock::now();
  {
    const std::lock_guard lock(mutex_);
    const std::shared_ptr<const Listing>& known = by_namespace_[api.namespace_name()];
    // A refusal in every round would flood the audit log.
    const bool refused = known && absl::IsPermissionDenied(known->status);
    const Duration lasts = refused ? std::max<Duration>(max_age, std::chrono::minutes(1)) : max_age;
    if (known && (known->status.ok() || refused) && Elapsed(known->asked, now) < lasts)
      return known;
  }
  const auto listing = std::make_shared<Listing>(Listing{.asked = now});
  listing->status =
      api.List({.path = api.Path("autoscaling/v1", "horizontalpodautoscalers")},
               internal::ListSource::kStore, [&](const auto& hpa) {
                 listing->hpas.push_back({JsonTextAt(hpa, {"metadata", "name"}),
                                          JsonTextAt(hpa, {"spec", "scaleTargetRef", "kind"}),
                                          JsonTextAt(hpa, {"spec", "scaleTargetRef", "name"})});
               });
  const std::lock_guard lock(mutex_);
  return by_namespace_[api.namespace_name()] = listing;
}

absl::StatusOr<std::string> HpaWatch::Find(internal::ApiClient& api,
                                           const kubernetes::WorkloadOptions& workload,
                                           Duration max_age) {
  const std::shared_ptr<const Listing> listing = ListingOf(api, max_age);
  RETURN_IF_ERROR(listing->status);
  for (const Hpa& hpa : listing->hpas) {
    if (hpa.target_name == workload.name && MayBeOfKind(api, workload, hpa.target_kind)) {
      return hpa.name;
    }
  }
  return "";
}

}  // namespace bellows::run
