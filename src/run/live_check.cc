// `bellows check --live`: asks the API server about each right, and runs one dry round of each
// pool.

#include <fmt/core.h>

#include <cstdint>
#include <utility>
#include <vector>

#include "base/status.h"
#include "bellows/control/controller.h"
#include "bellows/model/explain.h"
#include "fleet/fleet_file.h"
#include "run/cluster.h"
#include "run/run.h"
#include "run/run_file.h"
#include "run/state_store.h"
#include "run/workload_pool.h"

namespace bellows::run {
namespace {

enum class Verdict : std::uint8_t { kOk, kWarning, kFailed };

struct Right {
  std::string verb{};
  std::string group{};
  std::string resource{};
  std::string subresource{};
  std::string name{};
  Verdict if_refused = Verdict::kWarning;
  // Completes "refused, so ...".
  std::string_view consequence{};
};

std::vector<Right> WorkloadRights(const PoolSpec& spec) {
  using enum Verdict;
  const std::string& name = spec.workload.name;
  const std::string& resource = spec.workload.resource;
  const std::string& api = spec.workload.api_version;
  const std::string group = api.find('/') == std::string::npos ? "" : api.substr(0, api.find('/'));
  std::vector<Right> rights = {
      {"get", group, resource, "scale", name, kFailed, "it cannot be observed"},
      {"patch", group, resource, "scale", name, spec.dry_run ? kWarning : kFailed,
       "only a dry run works"},
      {"get", group, resource, "", name, kWarning, "pauses, readiness and rollouts are ignored"},
      {"list", "autoscaling", "horizontalpodautoscalers", "", "", kWarning,
       "bellows may fight an HPA"},
      spec.HasPodQuery() ? Right{"list", "", "pods", "", "", kFailed, "a pod_query has no answer"}
                         : Right{"list", "", "pods", "", "", kWarning,
                                 "terminating pods do not count against a quota"}};
  if (spec.ChoosesVictims()) {
    rights.push_back(
        {"patch", "", "pods", "", "", kWarning, "Kubernetes picks the pods to delete"});
  }
  return rights;
}

class LiveCheck {
 public:
  LiveCheck(Cluster cluster, std::string lease, std::function<void(std::string_view)> print)
      : cluster_(std::move(cluster)), lease_(std::move(lease)), print_(std::move(print)) {}

  absl::Status Check(const RunFile& file) {
    if (!lease_.empty()) {
      print_(fmt::format("the lease {}/{}\n", cluster_.api.namespace_name(), lease_));
      for (const char* verb : {"get", "create", "update"}) {
        RETURN_IF_ERROR(Try(cluster_.api, {verb, "coordination.k8s.io", "leases", "", lease_,
                                           Verdict::kFailed, "no copy can lead"}));
      }
    }
    for (const auto& [name, spec] : file.pools) {
      print_(
          internal::Printable(fmt::format("{} {}{}", internal::PoolHeadingText(name),
                                          spec.WorkloadText(), spec.dry_run ? ", a dry run" : "")) +
          "\n");
      RETURN_IF_ERROR(TryRights(name, spec));
      LookForHpa(spec);
      const absl::Status tried = TryRound(name, spec, *file.fleet.pools.at(name));
      if (!tried.ok()) Say(Verdict::kFailed, std::string(tried.message()));
    }
    if (failures_ == 0) return absl::OkStatus();
    return absl::FailedPreconditionError(fmt::format("checks that failed: {}", failures_));
  }

 private:
  void Say(Verdict verdict, const std::string& text) {
    if (verdict == Verdict::kFailed) ++failures_;
    const char* const word =
        verdict == Verdict::kOk ? "ok" : (verdict == Verdict::kWarning ? "warning" : "failed");
    print_(fmt::format("  {:<8} {}\n", word, internal::Printable(text)));
  }

  // Fails only if the server cannot be asked, which would be the same for every right.
  absl::Status Try(internal::ApiClient api, const Right& right) {
    nlohmann::json review;
    review["spec"]["resourceAttributes"] = {{"namespace", api.namespace_name()},
                                            {"verb", right.verb},
                                            {"group", right.group},
                                            {"resource", right.resource},
                                            {"subresource", right.subresource},
                                            {"name", right.name}};
    ASSIGN_OR_RETURN(const internal::ApiObject answer,
                     api.Call({.verb = internal::ApiRequest::Verb::kReview,
                               .path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
                               .body = internal::ToJsonText(review)}));
    std::string text = fmt::format("{} {}", right.verb, right.resource);
    if (!right.subresource.empty()) text += "/" + right.subresource;
    if (!right.name.empty()) text += " " + right.name;
    const bool allowed = answer.At({"status", "allowed"}) == true;
    Say(allowed ? Verdict::kOk : right.if_refused,
        allowed ? text : fmt::format("{}: refused, so {}", text, right.consequence));
    return absl::OkStatus();
  }

  absl::Status TryRights(const std::string& pool, const PoolSpec& spec) {
    for (const Right& right : WorkloadRights(spec)) {
      RETURN_IF_ERROR(Try(cluster_.api.In(spec.namespace_name), right));
    }
    if (lease_.empty()) return absl::OkStatus();
    for (const char* verb : {"get", "create", "patch"}) {
      RETURN_IF_ERROR(Try(cluster_.api, {verb, "", "configmaps", "", StateMapName(lease_, pool),
                                         Verdict::kWarning, "a new leader starts cold"}));
    }
    return absl::OkStatus();
  }

  void LookForHpa(const PoolSpec& spec) {
    internal::ApiClient api = cluster_.api.In(spec.namespace_name);
    const std::string hpa = cluster_.hpas->Find(api, spec.workload, Duration::max()).value_or("");
    if (hpa.empty()) return;
    Say(Verdict::kWarning,
        fmt::format("the HorizontalPodAutoscaler \"{}\" targets it, so bellows will not act", hpa));
  }

  absl::Status TryRound(const std::string& name, PoolSpec spec, const Settings& settings) {
    ASSIGN_OR_RETURN(Config config, internal::BuildPoolConfig(name, settings, {}));
    config.pool.dry_run = spec.dry_run = true;
    ASSIGN_OR_RETURN(const std::shared_ptr<WorkloadPool> pool,
                     WorkloadPool::Create(
                         spec, cluster_, servers_, [](auto&&...) {}, nullptr));
    ASSIGN_OR_RETURN(const std::unique_ptr<Controller> controller,
                     Controller::Create(std::move(config.pool), std::move(config.strategy), pool));
    const Decision decision = controller->Tick();
    for (const promql::Answer& answer : pool->answers()) SayAnswer(answer);
    RETURN_IF_ERROR(controller->last_report().value_or(RoundReport()).error);
    Say(decision.blind ? Verdict::kFailed : Verdict::kOk, Explain(decision));
    return absl::OkStatus();
  }

  void SayAnswer(const promql::Answer& answer) {
    std::string text = std::string(answer.status.message());
    if (answer.status.ok() && answer.series == 0) {
      text = "no series, which is sound while there is no pod or nothing is queued";
    } else if (answer.status.ok()) {
      text =
          fmt::format("{}{}, {} old", internal::NumberText(answer.value),
                      answer.series > 1 ? fmt::format(" in all from {} series", answer.series) : "",
                      internal::FactText(answer.age));
    }
    Say(answer.status.ok() ? Verdict::kOk : Verdict::kFailed,
        fmt::format("{}: {}", answer.name, text));
  }

  Cluster cluster_;
  const std::string lease_;
  const std::function<void(std::string_view)> print_;
  PrometheusServers servers_;
  int failures_ = 0;
};

}  // namespace

absl::Status CheckLive(const Settings& settings, const ClusterOptions& options,
                       const std::function<void(std::string_view lines)>& print) {
  ASSIGN_OR_RETURN(Cluster cluster, Cluster::Find(options));
  ASSIGN_OR_RETURN(const RunFile file, ReadRunFile(settings, cluster.api.namespace_name()));
  return LiveCheck(std::move(cluster), options.lease, print).Check(file);
}

}  // namespace bellows::run
