#include "adapters/kubernetes/workload_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <utility>

#include "adapters/kubernetes/pause.h"
#include "base/status.h"
#include "bellows/model/count.h"

namespace bellows::internal {
namespace {

std::optional<int> CountOfJson(const nlohmann::json& count) {
  if (!count.is_number_unsigned() || count.get<std::uint64_t>() > kMaxCount) return std::nullopt;
  return count.get<int>();
}

// The server leaves out a count of zero.
std::optional<int> BuiltInCount(const ApiObject& object, const char* section, const char* key) {
  const nlohmann::json& parent = object.At({section});
  if (!parent.is_object() && !parent.is_null()) return std::nullopt;
  const nlohmann::json& count = object.At({section, key});
  return count.is_null() ? 0 : CountOfJson(count);
}

bool HasBuiltInGroup(const kubernetes::WorkloadOptions& options) {
  return options.api_version.starts_with("apps/") || options.api_version == "v1";
}

WorkloadStatus StatusOfWorkload(const ApiObject& workload,
                                const kubernetes::WorkloadOptions& options) {
  // A custom kind that leaves a count out may simply not have it.
  const auto count = [&](const char* key, bool kind_has_it) {
    return kind_has_it ? BuiltInCount(workload, "status", key)
                       : CountOfJson(workload.At({"status", key}));
  };
  const bool built_in = HasBuiltInGroup(options);
  const bool rolls_out = options.resource == "deployments" || options.resource == "statefulsets";
  const std::optional<int> all = count("replicas", built_in);
  const std::optional<int> updated = count("updatedReplicas", built_in && rolls_out);

  WorkloadStatus status = {.ready = count("readyReplicas", built_in)};
  if (all && updated) status.outdated = std::max(*all - *updated, 0);
  status.overdue = FindEntry(workload.At({"status", "conditions"}), "reason",
                             "ProgressDeadlineExceeded") != nullptr;
  status.revision = std::hash<nlohmann::json>()(workload.At({"spec", "template"}));
  return status;
}

struct KindFacts {
  // Unset if the server does not say.
  std::optional<bool> namespaced{};
  // Why the kind's scale subresource may not be found; empty if the kind is sound.
  std::string hint{};
};

// Every account may read the list of a group's resources, unless a cluster takes that away.
KindFacts DiscoverKind(ApiClient& client, const kubernetes::WorkloadOptions& options) {
  const absl::StatusOr<ApiObject> list = client.Call(
      {.verb = ApiRequest::Verb::kDiscover, .path = ApiClient::GroupPath(options.api_version)});
  if (absl::IsNotFound(list.status())) {
    return {.hint = "the server has no API " + options.api_version};
  }
  if (!list.ok() || !list->At({"resources"}).is_array()) {
    return {
        .hint = fmt::format(
            "it may not exist, or its kind may be cluster-scoped or have no scale subresource; "
            "to tell which: {}",
            list.ok() ? "the server lists no resources" : std::string(list.status().message()))};
  }
  const nlohmann::json& resources = list->At({"resources"});
  const nlohmann::json* kind = FindEntry(resources, "name", options.resource);
  if (kind == nullptr) {
    return {.hint = fmt::format("{} has no resource {}", options.api_version, options.resource)};
  }
  if (FindEntry(resources, "name", options.resource + "/scale") == nullptr) {
    return {.hint = options.resource + " have no scale subresource"};
  }
  return {.namespaced = !kind->contains("namespaced") || (*kind)["namespaced"] != false};
}

absl::Status WithHint(const absl::Status& error, const std::string& hint) {
  if (hint.empty()) return error;
  return {error.code(), fmt::format("{} ({})", std::string(error.message()), hint)};
}

}  // namespace

std::string WorkloadReader::Path() const {
  if (namespaced_) return client_.Path(options_.api_version, options_.resource, options_.name);
  return fmt::format("{}/{}/{}", ApiClient::GroupPath(options_.api_version), options_.resource,
                     options_.name);
}

absl::StatusOr<WorkloadView> WorkloadReader::ReadView(bool ask_if_refused) {
  ASSIGN_OR_RETURN(const ApiObject scale, GetScale());
  const std::optional<int> requested = BuiltInCount(scale, "spec", "replicas");
  const std::optional<int> observed = BuiltInCount(scale, "status", "replicas");
  if (scale.TextAt({"kind"}) != "Scale" || !requested || !observed) {
    return absl::DataLossError(
        fmt::format("kubernetes: GET {}: the reply is not a valid Scale", ScalePath()));
  }
  if (ask_if_refused || !refused_) RETURN_IF_ERROR(RefreshDetails(scale.version));
  return WorkloadView{.uid = scale.TextAt({"metadata", "uid"}),
                      .version = scale.version,
                      .requested = *requested,
                      .observed = *observed,
                      .selector = scale.TextAt({"status", "selector"}),
                      .details = details_};
}

absl::StatusOr<ApiObject> WorkloadReader::GetScale() {
  absl::StatusOr<ApiObject> scale = client_.Call({.path = ScalePath()});
  if (absl::IsNotFound(scale.status())) {
    const KindFacts kind = DiscoverKind(client_, options_);
    if (kind.namespaced.value_or(namespaced_) == namespaced_) {
      return WithHint(scale.status(), kind.hint);
    }
    namespaced_ = !namespaced_;
    scale = client_.Call({.path = ScalePath()});
  }
  if (absl::IsInternal(scale.status()) && !HasBuiltInGroup(options_)) {
    return WithHint(scale.status(), "is the custom resource's replicas field set?");
  }
  if (absl::IsPermissionDenied(scale.status()) && !namespaced_) {
    return WithHint(scale.status(), "the kind is cluster-scoped, so it takes a ClusterRoleBinding");
  }
  return scale;
}

absl::Status WorkloadReader::RefreshDetails(const std::string& version) {
  const Time now = std::chrono::steady_clock::now();
  if (version == details_version_ && now < details_expiry_) return absl::OkStatus();

  absl::StatusOr<ApiObject> workload = client_.Call({.path = Path()});
  const bool whole = workload.ok();
  // One that is too large or too deep to read can still be scaled and paused.
  if (absl::IsResourceExhausted(workload.status()) || absl::IsDataLoss(workload.status())) {
    absl::StatusOr<ApiObject> metadata =
        client_.Call({.verb = ApiRequest::Verb::kGetMetadata, .path = Path()});
    if (metadata.ok()) workload = std::move(metadata);
  }
  refused_ = absl::IsPermissionDenied(workload.status());
  if (!workload.ok() && !refused_) return workload.status();

  // A pause outlasts the right to read it. A count would only grow stale.
  details_ = {.paused = refused_ ? details_.paused : PauseOfWorkload(*workload)};
  if (whole) {
    details_.spec_hash = std::hash<std::string>()(ToJsonText(workload->At({"spec"})));
    details_.status = StatusOfWorkload(*workload, options_);
  }
  details_version_ = version;
  // The right may be granted later, but a refusal in every round would flood the audit log.
  details_expiry_ = refused_ ? After(now, std::chrono::minutes(1)) : Time::max();
  return absl::OkStatus();
}

}  // namespace bellows::internal
