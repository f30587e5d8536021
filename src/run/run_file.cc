#include "run/run_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "adapters/kubernetes/names.h"
#include "adapters/kubernetes/workload_accessor.h"
#include "adapters/promql/client.h"
#include "adapters/promql/questions.h"
#include "base/status.h"
#include "base/text.h"
#include "config/setting_lists.h"
#include "control/planner/planner_internal.h"
#include "fleet/fleet_file.h"
#include "run/run.h"

namespace bellows::run {
namespace {

using Variables = std::map<std::string, std::string>;

Variables VariablesOf(const std::string& pool, const PoolSpec& spec) {
  return {{"pool", pool}, {"workload", spec.workload.name}, {"namespace", spec.namespace_name}};
}

// Reads the host keys into a spec. What is wrong with one key is reported with its line.
class SpecKeys {
 public:
  explicit SpecKeys(Keys& keys) {
    Name(keys, "workload", spec.workload.name, internal::IsDnsName, internal::kDnsNameRule);
    Name(keys, "namespace", spec.namespace_name, internal::IsDnsLabel, internal::kDnsLabelRule);
    keys.Declare("resource", spec.workload.resource, "The workload's kind, in the plural.");
    keys.Declare("api_version", spec.workload.api_version, "That kind's API.");
    keys.Declare("prometheus.url", spec.prometheus.server, "The server.");
    keys.Declare("prometheus.ca_file", spec.prometheus.ca_file, "The certificates to trust.");
    keys.Declare("prometheus.token_file", spec.prometheus.token_file, "A bearer token.");
    keys.Declare("prometheus.timeout", spec.prometheus.timeout, "For a round's queries.",
                 {.least = std::chrono::milliseconds(1), .most = std::chrono::hours(1)});

    promql::Queries& queries = spec.queries;
    keys.Declare("pod_label", queries.instance_label, "The label that names a pod.");
    queries.queued = EitherQuery(keys, "queued.", "queued");
    queries.busy_slots = EitherQuery(keys, "busy_slots.", "busy_slots");
    queries.oldest_wait = QueryText(keys, "oldest_wait.query");
    for (const internal::prom::TotalField& field : internal::prom::kTotalFields) {
      queries.totals.*field.query = QueryText(keys, std::string(field.name) + ".query");
    }
    keys.DeclareGroups("signal", [&](std::string_view name, Keys& group) {
      promql::Query query = EitherQuery(group, "", "signal." + std::string(name));
      if (!query.text.empty()) queries.signals[std::string(name)] = std::move(query);
    });
  }

  PoolSpec spec;
  // Between two keys.
  absl::Status conflict;

 private:
  static void Name(Keys& keys, std::string_view key, std::string& name,
                   bool (*is_valid)(std::string_view), std::string_view rule) {
    keys.DeclareParsed(key, "", "A name in the cluster.", rule,
                       [&](std::string_view text) -> absl::StatusOr<std::string> {
                         if (!text.empty() && !is_valid(text))
                           return absl::InvalidArgumentError("");
                         return name = text;
                       });
  }

  std::string QueryText(Keys& keys, const std::string& key) {
    std::string query;
    keys.DeclareParsed(
        key, "", "PromQL.", "a query", [&](std::string_view text) -> absl::StatusOr<std::string> {
          if (text.empty()) return "";
          spec.has_queries = true;
          RETURN_IF_ERROR(internal::prom::ScanQuery(text, VariablesOf("", {})).status());
          return query = text;
        });
    return query;
  }

  promql::Query EitherQuery(Keys& keys, const std::string& prefix, const std::string& name) {
    const std::string for_pool = QueryText(keys, prefix + "query");
    const std::string for_pods = QueryText(keys, prefix + "pod_query");
    if (for_pods.empty()) return {for_pool};
    if (!for_pool.empty()) {
      conflict.Update(absl::InvalidArgumentError(fmt::format(
          "host.{0}.query and host.{0}.pod_query are both set; give one of them an empty value",
          internal::Excerpt(name))));
    }
    return {for_pods, promql::Scope::kInstance};
  }
};

absl::Status CheckSpec(const PoolSpec& spec) {
  if (!internal::IsDnsName(spec.workload.name)) {
    return absl::InvalidArgumentError("no workload can have this name, so set host.workload");
  }
  RETURN_IF_ERROR(internal::CheckWorkloadOptions(spec.workload));
  if (!spec.has_queries) return absl::OkStatus();
  if (spec.prometheus.server.empty()) {
    return absl::InvalidArgumentError("there is a query, but no host.prometheus.url");
  }
  RETURN_IF_ERROR(internal::prom::CheckConnection(spec.prometheus));
  return internal::prom::QuestionsOf(spec.queries).status();
}

// No one else could supply a signal, so the pool would be blind for good.
absl::Status CheckSignals(const Config& config, const promql::Queries& queries) {
  ASSIGN_OR_RETURN(const Settings in_force, Settings::FromText(ConfigText(config)));
  for (const internal::Setting& setting : internal::SettingLists::Given(in_force)) {
    if (!setting.key.ends_with("signal") || setting.value.empty() ||
        queries.signals.contains(setting.value)) {
      continue;
    }
    const std::string name = internal::NormalKey(setting.value);
    return absl::InvalidArgumentError(
        fmt::format("{} is {}, but {}", setting.key, internal::QuotedText(setting.value),
                    queries.signals.contains(name)
                        ? "must be written " + internal::QuotedText(name)
                        : fmt::format("there is no host.signal.{}.query or pod_query",
                                      internal::Excerpt(name))));
  }
  return absl::OkStatus();
}

absl::StatusOr<PoolSpec> SpecOf(const std::string& pool, const Settings& settings,
                                const std::string& namespace_name) {
  ASSIGN_OR_RETURN(const Config config, internal::BuildPoolConfig(pool, settings, {}));
  RETURN_IF_ERROR(internal::CheckForKind(config.pool, PoolKind::kCount));
  PoolSpec spec;
  absl::Status conflict;
  RETURN_IF_ERROR(internal::ReadHostKeysOf(settings, [&](Keys& keys) {
    SpecKeys read(keys);
    spec = std::move(read.spec);
    conflict = read.conflict;
  }));
  RETURN_IF_ERROR(conflict);
  if (spec.workload.name.empty()) spec.workload.name = pool;
  if (spec.namespace_name.empty()) spec.namespace_name = namespace_name;
  spec.queries.variables = VariablesOf(pool, spec);
  spec.queries.max_signal_age = config.pool.max_signal_age;
  spec.dry_run = config.pool.dry_run;
  spec.workload.scale_to_zero = config.pool.min_instances == 0 && config.pool.min_slots == 0;
  // A new leader has the old one's state, or else its strategy watches a whole window first.
  spec.workload.leader_warm_up = Duration::zero();

  spec.fingerprint = fmt::format("{} {} {}", spec.dry_run, spec.workload.scale_to_zero,
                                 spec.queries.max_signal_age.count());
  for (const internal::Setting& setting : internal::SettingLists::Given(settings)) {
    if (!internal::NormalKey(setting.key).starts_with("host.")) continue;
    spec.fingerprint += fmt::format("\n{}={}:{}", setting.key, setting.value.size(), setting.value);
  }
  RETURN_IF_ERROR(CheckSpec(spec));
  RETURN_IF_ERROR(CheckSignals(config, spec.queries));
  return spec;
}

}  // namespace

std::string PoolSpec::WorkloadText() const {
  return fmt::format("{}/{}/{}", namespace_name, workload.resource, workload.name);
}

bool PoolSpec::HasPodQuery() const {
  const auto is_for_pods = [](const promql::Query& query) {
    return query.scope == promql::Scope::kInstance;
  };
  return is_for_pods(queries.queued) || is_for_pods(queries.busy_slots) ||
         std::ranges::any_of(queries.signals,
                             [&](const auto& signal) { return is_for_pods(signal.second); });
}

bool PoolSpec::ChoosesVictims() const {
  return queries.busy_slots.scope == promql::Scope::kInstance &&
         workload.resource != "statefulsets";
}

void DeclareHostKeys(Keys& keys) { const SpecKeys declared(keys); }

absl::StatusOr<RunFile> ReadRunFile(Settings settings, const std::string& namespace_name) {
  constexpr std::size_t kMostProblems = 100;
  const internal::FleetFile parts = internal::SplitFleetFile(settings);
  if (parts.template_section) {
    return absl::InvalidArgumentError(
        "bellows run makes no pool from a [template]; put its keys above the first section");
  }
  if (parts.pools.empty() && parts.problems.empty()) {
    return absl::InvalidArgumentError("there is no [pool NAME], but each workload must have one");
  }
  settings.SetDefault("dry_run", "true");
  settings.SetDefault("min_instances", "1");
  RunFile file = {.settings = std::move(settings)};
  const internal::DeclareHostKeys declare = DeclareHostKeys;
  ASSIGN_OR_RETURN(file.fleet, internal::BuildFleetConfig(file.settings, {}, &declare));

  std::vector<std::string> problems;
  std::map<std::string, std::string> heading_by_workload;
  for (const auto& [name, own] : file.fleet.pools) {
    if (problems.size() == kMostProblems) break;
    const std::string heading = internal::Excerpt(internal::PoolHeadingText(name));
    absl::StatusOr<PoolSpec> spec = SpecOf(name, *own, namespace_name);
    if (!spec.ok()) {
      problems.push_back(fmt::format("{}: {}", heading, std::string(spec.status().message())));
      continue;
    }
    const auto [first, is_new] = heading_by_workload.try_emplace(spec->WorkloadText(), heading);
    if (!is_new) {
      problems.push_back(
          fmt::format("{} and {} both have the workload {}", first->second, heading, first->first));
    }
    file.pools[name] = *std::move(spec);
  }
  if (problems.empty()) return file;
  return absl::InvalidArgumentError(absl::StrJoin(problems, "\n"));
}

bool IsRunFile(const Settings& settings) {
  const auto is_ours = [](const internal::Setting& setting) {
    const std::string key = "." + internal::NormalKey(setting.key);
    return key.find(".host.prometheus.") != std::string::npos ||
           (key.find(".host.") != std::string::npos &&
            (key.ends_with(".query") || key.ends_with(".pod_query")) &&
            !key.ends_with(".host.query"));
  };
  return std::ranges::any_of(internal::SettingLists::Given(settings), is_ours);
}

absl::StatusOr<CheckedFile> Check(const Settings& settings) {
  ASSIGN_OR_RETURN(const RunFile file, ReadRunFile(settings, "<namespace>"));
  ASSIGN_OR_RETURN(std::string text, internal::FleetConfigText(file.fleet, {}));
  return CheckedFile{.text = std::move(text), .warnings = file.fleet.warnings};
}

}  // namespace bellows::run
