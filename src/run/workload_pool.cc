#include "run/workload_pool.h"

#include <fmt/core.h>

#include <chrono>
#include <utility>

#include "adapters/kubernetes/workload_accessor.h"
#include "base/status.h"
#include "base/text.h"

namespace bellows::run {
namespace {

constexpr int kRoundsBetweenSaves = 20;

}  // namespace

WorkloadPool::WorkloadPool(PoolSpec spec, const Cluster& cluster, NoteProblem note,
                           const WorkloadPool* predecessor)
    : spec_(std::move(spec)),
      note_(std::move(note)),
      hpas_(cluster.hpas),
      election_(cluster.election),
      api_(cluster.api.In(spec_.namespace_name)) {
  kubernetes::WorkloadOptions options = spec_.workload;
  options.election = election_;
  if (predecessor != nullptr) {
    const bool same = predecessor->spec_.WorkloadText() == spec_.WorkloadText();
    is_repointed_ = !same || predecessor->is_repointed_;
    // A zero that is found now may be ours. The data floor keeps the pool from going there again.
    options.scale_to_zero |= same && predecessor->spec_.workload.scale_to_zero;
  }
  workload_ = internal::MakeWorkloadAccessor(
      api_, std::move(options), [this](const internal::WorkloadView& view, Snapshot& snapshot) {
        return Measure(view, snapshot);
      });
}

absl::StatusOr<std::shared_ptr<WorkloadPool>> WorkloadPool::Create(
    const PoolSpec& spec, const Cluster& cluster, PrometheusServers& servers, NoteProblem note,
    const WorkloadPool* predecessor) {
  const std::shared_ptr<WorkloadPool> pool(
      new WorkloadPool(spec, cluster, std::move(note), predecessor));
  if (spec.has_queries) {
    ASSIGN_OR_RETURN(const promql::Server server, servers.Open(spec.prometheus));
    ASSIGN_OR_RETURN(pool->reader_, promql::Reader::Create(server, spec.queries));
  }
  return pool;
}

absl::Status WorkloadPool::Observe(Snapshot& snapshot) {
  RETURN_IF_ERROR(workload_->Observe(snapshot));
  // A round on standby makes the strategy watch a whole window before it shrinks.
  if (is_repointed_.exchange(false)) snapshot.standby = true;
  const bool held_at_zero = snapshot.requested_instances == 0 && snapshot.unsettled;
  note_({"zero", held_at_zero ? absl::FailedPreconditionError(
                                    "the workload has no replicas, which is taken for an "
                                    "operator's wish; scale it up by hand to go on")
                              : absl::OkStatus()});
  ++unsaved_rounds_;
  return absl::OkStatus();
}

absl::Status WorkloadPool::Measure(const internal::WorkloadView& view, Snapshot& snapshot) {
  requested_ = view.requested;
  // A quota or a ceiling wins over the minimum, but not over this.
  if (!spec_.workload.scale_to_zero) snapshot.data_floor_instances = 1;
  if (!spec_.dry_run) {
    ASSIGN_OR_RETURN(snapshot.standby, YieldsToHpa(interval_));
  }
  RETURN_IF_ERROR(AddPods(view.selector, snapshot));
  if (!reader_) return absl::OkStatus();
  answers_ = reader_->Read(snapshot);
  const bool is_waking = snapshot.ready_instances == 0 && snapshot.load;
  for (const promql::Answer& answer : answers_) {
    note_({answer.name, answer.status, /*may_pass=*/answer.series > 0 || is_waking});
  }
  for (std::size_t i = 0; i < snapshot.instances.size(); ++i) {
    pods_[i].busy_slots = snapshot.instances[i].busy_slots;
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> WorkloadPool::YieldsToHpa(Duration max_age) {
  const absl::StatusOr<std::string> hpa = hpas_->Find(api_, spec_.workload, max_age);
  if (absl::IsPermissionDenied(hpa.status())) {
    note_({"HPA", internal::Prefixed("cannot see if one targets the workload", hpa.status())});
    return false;
  }
  RETURN_IF_ERROR(hpa.status());
  note_({"HPA", hpa->empty() ? absl::OkStatus()
                             : absl::FailedPreconditionError(fmt::format(
                                   "the HorizontalPodAutoscaler {} also targets the workload, so "
                                   "bellows does not act; delete it to cut over",
                                   internal::QuotedText(*hpa)))});
  return !hpa->empty();
}

absl::Status WorkloadPool::AddPods(const std::string& selector, Snapshot& snapshot) {
  pods_.clear();
  const Time now = std::chrono::steady_clock::now();
  if (selector.empty()) {
    pods_refusal_ = absl::FailedPreconditionError("the workload's scale shows no selector");
  } else if (now >= pods_refused_until_) {
    absl::StatusOr<std::vector<Pod>> pods = ListPods(api_, selector);
    if (!absl::IsPermissionDenied(pods.status())) RETURN_IF_ERROR(pods.status());
    pods_refusal_ = pods.status();
    // A refusal in every round would flood the audit log.
    if (!pods.ok()) pods_refused_until_ = After(now, std::chrono::minutes(1));
    pods_ = std::move(pods).value_or(std::vector<Pod>());
  }
  const bool lists_instances = spec_.HasPodQuery();
  if (lists_instances) note_({"pods", pods_refusal_});
  for (const Pod& pod : pods_) {
    if (pod.state == InstanceState::kDraining) ++snapshot.draining_instances;
    if (lists_instances) snapshot.instances.push_back({.id = pod.name, .state = pod.state});
  }
  return absl::OkStatus();
}

absl::Status WorkloadPool::Resize(int instances, std::string_view version) {
  ASSIGN_OR_RETURN(const bool yields, YieldsToHpa(Duration::zero()));
  if (yields) return absl::AbortedError("an HPA has come to target the workload");
  if (instances < requested_ && spec_.ChoosesVictims()) RETURN_IF_ERROR(MarkVictims(instances));
  unsaved_rounds_ = kRoundsBetweenSaves;
  return workload_->Resize(instances, version);
}

absl::Status WorkloadPool::MarkVictims(int replicas) {
  const std::optional<kubernetes::Term> term = election_ ? election_->term() : std::nullopt;
  if (election_ && !term) return absl::AbortedError("this copy no longer leads");
  // If all go, there is nothing to choose.
  if (replicas == 0) return absl::OkStatus();
  const absl::Status marked =
      Apply(api_, CostChanges(pods_, replicas), term ? term->until : Time::max());
  // Any other failure may pass, and is worth waiting a round for.
  const bool refused = absl::IsPermissionDenied(marked) || absl::IsInvalidArgument(marked);
  if (!refused) RETURN_IF_ERROR(marked);
  note_({"deletion cost", internal::Prefixed("Kubernetes picks the pods to delete", marked)});
  return absl::OkStatus();
}

bool WorkloadPool::TakeSaveIsDue() {
  return unsaved_rounds_ >= kRoundsBetweenSaves && unsaved_rounds_.exchange(0) > 0;
}

}  // namespace bellows::run
