#include "bellows/adapters/kubernetes/workload.h"

#include <fmt/core.h>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "adapters/kubernetes/api_client.h"
#include "adapters/kubernetes/names.h"
#include "adapters/kubernetes/rollout.h"
#include "adapters/kubernetes/workload_accessor.h"
#include "base/either_pause.h"
#include "base/option_check.h"
#include "base/status.h"
#include "base/text.h"

namespace bellows::internal {
namespace {

constexpr int kMaxWritesPerResize = 8;

bool IsApiVersion(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return IsDnsLabel(text);
  return IsDnsName(text.substr(0, slash)) && IsDnsLabel(text.substr(slash + 1));
}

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
  WorkloadAccessor(ApiClient client, kubernetes::WorkloadOptions options, MeasureWorkload measure)
      : options_(std::move(options)),
        measure_(std::move(measure)),
        client_(std::move(client)),
        reader_(client_, options_) {}

  absl::Status Observe(Snapshot& snapshot) override {
    basis_.reset();
    // Read first, so that what is observed falls inside the term.
    const std::optional<kubernetes::Term> term = CurrentTerm();
    // A copy that can never lead must not look like a healthy standby.
    if (options_.election && !term) RETURN_IF_ERROR(options_.election->status());
    ASSIGN_OR_RETURN(WorkloadView view, reader_.Read());

    snapshot.requested_instances = view.requested;
    snapshot.observed_instances = view.observed;
    if (view.details.status) {
      rollout_.Apply(*view.details.status, std::chrono::steady_clock::now(), snapshot);
    }
    // The host may add to a pause, but not lift one.
    const Paused paused =
        EitherPause(std::exchange(snapshot.paused, Paused::kNo), view.details.paused);
    RETURN_IF_ERROR(measure_(view, snapshot));
    snapshot.version = view.version;
    // The API server answers a GET without a resourceVersion with its latest state.
    snapshot.shows_every_resize = true;
    snapshot.paused = EitherPause(snapshot.paused, paused);
    if (options_.election) ApplyTerm(term, snapshot);
    const bool held = zero_.Observe(view.requested, view.version, !snapshot.standby);
    if (options_.scale_to_zero ? held : view.requested == 0) snapshot.unsettled = true;
    basis_ = std::move(view);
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
    const std::optional<WorkloadView> basis = std::exchange(basis_, std::nullopt);
    std::string latest(version);
    for (int writes = 1;; ++writes) {
      ASSIGN_OR_RETURN(const Time deadline, WriteDeadline());
      absl::Status outcome = Write(instances, latest, deadline);
      if (!absl::IsAborted(outcome) || !basis || basis->version != version) return outcome;
      if (writes == kMaxWritesPerResize) {
        return Prefixed(fmt::format("the workload changed under {} writes in a row", writes),
                        outcome);
      }
      // A write to the status moves the version too, and may come more often than a round is long.
      ASSIGN_OR_RETURN(const WorkloadView view, reader_.ReadAgain());
      if (!view.AsIntendedIn(*basis)) return outcome;
      latest = view.version;
    }
  }

 private:
  absl::StatusOr<Time> WriteDeadline() const {
    if (!options_.election) return Time::max();
    const std::optional<kubernetes::Term> term = CurrentTerm();
    if (term && term->since == observed_term_) return term->until;
    return absl::AbortedError("kubernetes: this copy has not led since it observed the pool");
  }

  absl::Status Write(int instances, const std::string& version, Time deadline) {
    const ApiRequest request{.verb = ApiRequest::Verb::kMergePatch,
                             .path = reader_.ScalePath(),
                             .body = ToJsonText({{"metadata", {{"resourceVersion", version}}},
                                                 {"spec", {{"replicas", instances}}}}),
                             .deadline = deadline};
    absl::Status outcome = client_.Call(request).status();
    if (instances == 0) zero_.AskedForZero(version, outcome);
    return outcome;
  }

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

  const kubernetes::WorkloadOptions options_;
  const MeasureWorkload measure_;
  ApiClient client_;
  WorkloadReader reader_;
  RolloutWatch rollout_;
  ZeroWatch zero_;
  // What the last snapshot was made from, until a resize has used it.
  std::optional<WorkloadView> basis_;
  // The start of the term in which the last snapshot was taken; unset if that was on standby.
  std::optional<Time> observed_term_;
};

}  // namespace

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

std::shared_ptr<PoolAccessor> MakeWorkloadAccessor(ApiClient client,
                                                   kubernetes::WorkloadOptions options,
                                                   MeasureWorkload measure) {
  return std::make_shared<WorkloadAccessor>(std::move(client), std::move(options),
                                            std::move(measure));
}

}  // namespace bellows::internal

namespace bellows::kubernetes {

absl::StatusOr<std::shared_ptr<PoolAccessor>> OpenWorkload(const Connection& connection,
                                                           WorkloadOptions options,
                                                           Measure measure) {
  RETURN_IF_ERROR(internal::CheckWorkloadOptions(options));
  ASSIGN_OR_RETURN(internal::ApiClient client, internal::ApiClient::Create(connection));
  return internal::MakeWorkloadAccessor(
      std::move(client), std::move(options),
      [host = std::move(measure)](const internal::WorkloadView& /*view*/, Snapshot& snapshot) {
        return host ? host(snapshot) : absl::OkStatus();
      });
}

}  // namespace bellows::kubernetes
