#include "bellows/adapters/kubernetes/workload.h"

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "adapters/kubernetes/api_client.h"
#include "adapters/kubernetes/names.h"
#include "base/option_check.h"
#include "base/status.h"
#include "base/text.h"
#include "bellows/model/count.h"

namespace bellows::internal {
namespace {

bool IsApiVersion(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return IsDnsLabel(text);
  return IsDnsName(text.substr(0, slash)) && IsDnsLabel(text.substr(slash + 1));
}

absl::Status CheckWorkloadOptions(const kubernetes::WorkloadOptions& options) {
  return OptionCheck("workload")
      .Require(IsDnsName(options.name), "name", QuotedText(options.name), kDnsNameRule)
      .Require(IsDnsLabel(options.resource), "resource", QuotedText(options.resource),
               "a plural in lower case, such as deployments")
      .Require(IsApiVersion(options.api_version), "api_version", QuotedText(options.api_version),
               "GROUP/VERSION, such as apps/v1")
      .AtLeast("leader_warm_up", options.leader_warm_up, Duration::zero())
      .status();
}

// The server leaves out a count of zero.
std::optional<int> ReplicasOfScale(const ApiObject& scale, const char* section) {
  const nlohmann::json& parent = scale.At({section});
  if (!parent.is_object() && !parent.is_null()) return std::nullopt;
  const nlohmann::json& count = scale.At({section, "replicas"});
  if (count.is_null()) return 0;
  if (!count.is_number_unsigned() || count.get<std::uint64_t>() > kMaxCount) return std::nullopt;
  return count.get<int>();
}

// Every direction that either suspends.
Paused EitherPause(Paused a, Paused b) {
  if (a == Paused::kNo || a == b) return b;
  return b == Paused::kNo ? a : Paused::kFully;
}

// Whoever wrote a value that we do not know more likely meant to pause than not to.
Paused PauseOfAnnotation(const std::string& key, std::string_view text) {
  const std::string value = LowerAscii(TrimSpace(text));
  if (key == "autoscaling.keda.sh/paused-replicas") return Paused::kFully;
  if (value == "false" || value == "f" || value == "0" || value == "no") return Paused::kNo;
  if (key == "autoscaling.keda.sh/paused") return Paused::kFully;
  if (key == "autoscaling.keda.sh/paused-scale-out") return Paused::kGrowing;
  if (key == "autoscaling.keda.sh/paused-scale-in") return Paused::kShrinking;
  if (key != "bellows/paused") return Paused::kNo;
  if (value == "growing") return Paused::kGrowing;
  return value == "shrinking" ? Paused::kShrinking : Paused::kFully;
}

Paused PauseOfAnnotations(const nlohmann::json& annotations) {
  Paused paused = Paused::kNo;
  if (!annotations.is_object()) return paused;
  for (const auto& [key, value] : annotations.items()) {
    if (!value.is_string()) continue;
    paused = EitherPause(paused, PauseOfAnnotation(key, value.get<std::string>()));
  }
  return paused;
}

// Reads a workload's pause annotations, which its scale subresource does not show.
class PauseReader {
 public:
  // `version` is that of a scale that was just read. An annotation added since then makes a write
  // on that version fail, so none is missed. Where RBAC forbids the read, the last answer stands.
  absl::StatusOr<Paused> Read(ApiClient& client, const std::string& path,
                              const std::string& version) {
    const Time now = std::chrono::steady_clock::now();
    if (version == version_ && now < expiry_) return paused_;

    const absl::StatusOr<ApiObject> object =
        client.Call({.verb = ApiRequest::Verb::kGetMetadata, .path = path});
    if (object.ok()) {
      paused_ = PauseOfAnnotations(object->At({"metadata", "annotations"}));
      expiry_ = Time::max();
    } else if (absl::IsPermissionDenied(object.status())) {
      // The right may be granted later, but a refusal in every round would flood the audit log.
      expiry_ = After(now, std::chrono::minutes(1));
    } else {
      return object.status();
    }
    version_ = version;
    return paused_;
  }

 private:
  Paused paused_ = Paused::kNo;
  // The answer holds for this version, until this time.
  std::string version_;
  Time expiry_;
};

// Tells a zero that the pool may leave from one that an operator wants kept.
class ZeroWatch {
 public:
  // Whether someone else holds the workload at zero.
  bool Observe(int replicas, const std::string& version, bool in_charge) {
    if (replicas > 0) {
      held_ = false;
    } else if (saw_replicas_ && in_charge && !asked_on_version_) {
      held_ = true;
    }
    // Once the version has moved on, a write whose reply was lost can no longer be applied.
    if (asked_on_version_ != version) asked_on_version_.reset();
    saw_replicas_ = replicas > 0 && in_charge;
    return held_;
  }

  void AskedForZero(std::string_view version, const absl::Status& outcome) {
    const bool may_have_landed = outcome.ok() || absl::IsDeadlineExceeded(outcome) ||
                                 absl::IsUnavailable(outcome) || absl::IsInternal(outcome) ||
                                 absl::IsDataLoss(outcome);
    if (may_have_landed) asked_on_version_ = version;
  }

 private:
  bool held_ = false;
  bool saw_replicas_ = false;
  std::optional<std::string> asked_on_version_;
};

class WorkloadAccessor final : public PoolAccessor {
 public:
  WorkloadAccessor(ApiClient client, kubernetes::WorkloadOptions options,
                   kubernetes::Measure measure)
      : options_(std::move(options)),
        measure_(std::move(measure)),
        client_(std::move(client)),
        path_(client_.Path(options_.api_version, options_.resource, options_.name)) {}

  absl::Status Observe(Snapshot& snapshot) override {
    // Read first, so that what is observed falls inside the term.
    const std::optional<kubernetes::Term> term = CurrentTerm();
    // A copy that can never lead must not look like a healthy standby.
    if (options_.election && !term) RETURN_IF_ERROR(options_.election->status());
    const absl::StatusOr<ApiObject> scale = client_.Call({.path = path_ + "/scale"});
    if (!scale.ok()) return WithHint(scale.status());
    const std::optional<int> requested = ReplicasOfScale(*scale, "spec");
    const std::optional<int> observed = ReplicasOfScale(*scale, "status");
    if (scale->TextAt({"kind"}) != "Scale" || !requested || !observed) {
      return absl::DataLossError(
          fmt::format("kubernetes: GET {}/scale: the reply is not a valid Scale", path_));
    }
    ASSIGN_OR_RETURN(const Paused paused, pause_.Read(client_, path_, scale->version));

    snapshot.requested_instances = *requested;
    snapshot.observed_instances = *observed;
    if (measure_) RETURN_IF_ERROR(measure_(snapshot));
    snapshot.version = scale->version;
    snapshot.paused = EitherPause(snapshot.paused, paused);
    if (options_.election) ApplyTerm(term, snapshot);
    const bool held = zero_.Observe(*requested, scale->version, !snapshot.standby);
    if (options_.scale_to_zero ? held : *requested == 0) snapshot.unsettled = true;
    return absl::OkStatus();
  }

  absl::Status Resize(int instances, std::string_view version) override {
    if (version.empty()) {
      return absl::InvalidArgumentError("kubernetes: a resize needs the version of a snapshot");
    }
    if (instances == 0 && !options_.scale_to_zero) {
      return absl::FailedPreconditionError(
          "kubernetes: a resize to 0 would never be undone; set the pool's min_instances to 1 or "
          "more, or set the workload's scale_to_zero");
    }
    ApiRequest request{.verb = ApiRequest::Verb::kMergePatch,
                       .path = path_ + "/scale",
                       .body = ToJsonText({{"metadata", {{"resourceVersion", version}}},
                                           {"spec", {{"replicas", instances}}}})};
    if (options_.election) {
      const std::optional<kubernetes::Term> term = CurrentTerm();
      if (!term || term->since != observed_term_) {
        return absl::AbortedError("kubernetes: this copy has not led since it observed the pool");
      }
      request.deadline = term->until;
    }
    absl::Status outcome = client_.Call(request).status();
    if (instances == 0) zero_.AskedForZero(version, outcome);
    return outcome;
  }

 private:
  std::optional<kubernetes::Term> CurrentTerm() const {
    return options_.election ? options_.election->term() : std::nullopt;
  }

  void ApplyTerm(const std::optional<kubernetes::Term>& term, Snapshot& snapshot) {
    // If a term ended and another began between two rounds, the planner must still see the break.
    const bool unseen_break = term && observed_term_ && term->since != *observed_term_;
    if (!term || unseen_break) {
      snapshot.standby = true;
      observed_term_.reset();
      return;
    }
    observed_term_ = term->since;
    if (Elapsed(term->since, Time(std::chrono::steady_clock::now())) < options_.leader_warm_up) {
      snapshot.paused = EitherPause(snapshot.paused, Paused::kShrinking);
    }
  }

  absl::Status WithHint(const absl::Status& error) const {
    std::string message(error.message());
    if (absl::IsNotFound(error)) {
      message += " (does it exist, and does its kind have a scale subresource?)";
    } else if (absl::IsInternal(error) && !options_.api_version.starts_with("apps/")) {
      message += " (is the custom resource's replicas field set?)";
    }
    return {error.code(), message};
  }

  const kubernetes::WorkloadOptions options_;
  const kubernetes::Measure measure_;
  ApiClient client_;
  const std::string path_;
  PauseReader pause_;
  ZeroWatch zero_;
  // The start of the term in which the last snapshot was taken; unset if that was on standby.
  std::optional<Time> observed_term_;
};

}  // namespace
}  // namespace bellows::internal

namespace bellows::kubernetes {

absl::StatusOr<std::shared_ptr<PoolAccessor>> OpenWorkload(const Connection& connection,
                                                           WorkloadOptions options,
                                                           Measure measure) {
  RETURN_IF_ERROR(internal::CheckWorkloadOptions(options));
  ASSIGN_OR_RETURN(internal::ApiClient client, internal::ApiClient::Create(connection));
  return std::make_shared<internal::WorkloadAccessor>(std::move(client), std::move(options),
                                                      std::move(measure));
}

}  // namespace bellows::kubernetes
