#include "bellows/adapters/kubernetes/hpa.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "adapters/kubernetes/hpa_metrics.h"
#include "adapters/kubernetes/manifest_field.h"
#include "adapters/kubernetes/yaml_tree.h"
#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "bellows/model/count.h"
#include "bellows/model/explain.h"
#include "bellows/model/snapshot.h"

namespace bellows::internal {
namespace {

constexpr std::string_view kHpaKind = "HorizontalPodAutoscaler";
constexpr std::size_t kMaxHpaListed = 20;

struct HpaCandidate {
  const YamlNode* node = nullptr;
  // The items of a typed list leave this to the list.
  const YamlNode* versioned = nullptr;
  std::string name{};
  std::string namespace_name{};

  std::string FullName() const {
    return namespace_name.empty() ? name : namespace_name + "/" + name;
  }
};

const YamlNode* YamlChild(const YamlNode* node, std::string_view key) {
  if (node == nullptr) return nullptr;
  const auto found = node->entries.find(key);
  return found != node->entries.end() ? found->second.value : nullptr;
}

std::string YamlText(const YamlNode* node, std::string_view key) {
  const YamlNode* child = YamlChild(node, key);
  return child != nullptr ? child->text : "";
}

// Looks at each document, and at the items of a List or of a bare array.
std::vector<HpaCandidate> FindHpas(const YamlTree& tree, std::vector<std::string>& other_kinds) {
  std::vector<HpaCandidate> found;
  for (const YamlNode* document : tree.documents) {
    const std::string document_kind = YamlText(document, "kind");
    const bool typed_list = document_kind == std::string(kHpaKind) + "List";
    const YamlNode* list =
        document_kind.ends_with("List") ? YamlChild(document, "items") : document;
    const bool is_list = list != nullptr && list->kind == YamlNode::Kind::kList;
    for (const YamlNode* node : is_list ? list->items : std::vector{document}) {
      const std::string kind = YamlText(node, "kind");
      if (kind == kHpaKind || (typed_list && kind.empty())) {
        const YamlNode* metadata = YamlChild(node, "metadata");
        found.push_back({.node = node,
                         .versioned = kind.empty() ? document : node,
                         .name = YamlText(metadata, "name"),
                         .namespace_name = YamlText(metadata, "namespace")});
      } else if (!kind.empty() && other_kinds.size() < kMaxHpaListed &&
                 std::ranges::count(other_kinds, QuotedText(kind)) == 0) {
        other_kinds.push_back(QuotedText(kind));
      }
    }
  }
  return found;
}

absl::StatusOr<HpaCandidate> ChooseHpa(const YamlTree& tree, const std::string& name) {
  std::vector<std::string> other_kinds;
  std::vector<HpaCandidate> found = FindHpas(tree, other_kinds);
  if (found.empty()) {
    return absl::InvalidArgumentError(
        fmt::format("no document has \"kind: {}\"{}", kHpaKind,
                    other_kinds.empty() ? "" : "; their kind is " + Alternatives(other_kinds)));
  }
  std::vector<std::string> names;
  for (const HpaCandidate& each : found) {
    if (names.size() == kMaxHpaListed) break;
    names.push_back(fmt::format("{} (line {})", QuotedText(each.FullName()), each.node->line));
  }
  std::erase_if(found, [&](const HpaCandidate& each) {
    return !name.empty() && name != each.name && name != each.FullName();
  });
  if (found.size() == 1) return std::move(found.front());
  return absl::InvalidArgumentError(
      found.empty() ? fmt::format("no autoscaler is named {}; choose {}", QuotedText(name),
                                  Alternatives(names))
                    : fmt::format("there are {} autoscalers; keep or choose one: {}", found.size(),
                                  Alternatives(names)));
}

void ReadHpaDirection(const ManifestField& rules, DirectionBehavior& direction, double& tolerance) {
  if (!rules.OptionalMap({"stabilizationWindowSeconds", "selectPolicy", "policies", "tolerance"})) {
    return;
  }
  if (const ManifestField window = rules["stabilizationWindowSeconds"]; window.present()) {
    direction.window = std::chrono::seconds(window.Whole(0, 3600));
  }
  if (const ManifestField select = rules["selectPolicy"]; select.present()) {
    constexpr std::array kChoices = {PolicyChoice::kMostChange, PolicyChoice::kLeastChange,
                                     PolicyChoice::kDisabled};
    direction.select = kChoices[select.OneOf({"Max", "Min", "Disabled"}).value_or(0)];
  }
  if (const ManifestField given = rules["tolerance"]; given.present()) {
    tolerance = given.Quantity(/*allow_zero=*/true);
    given.Note(
        "honoured here, but Kubernetes before 1.35 drops it unless the feature gate "
        "HPAConfigurableTolerance is on");
  }
  for (const ManifestField& policy : rules["policies"].Items(100)) {
    if (!policy.ExpectMap({"type", "value", "periodSeconds"})) continue;
    const bool percent = policy["type"].OneOf({"Percent", "Pods"}) == std::size_t{0};
    direction.policies.push_back(
        {.unit = percent ? RatePolicy::Unit::kPercent : RatePolicy::Unit::kInstances,
         .value = policy["value"].Whole(1, kMaxCount),
         .period = std::chrono::seconds(policy["periodSeconds"].Whole(1, 1800))});
  }
}

void ReadHpaSpec(const ManifestField& spec, kubernetes::HpaInput input, kubernetes::Hpa& hpa) {
  if (!spec.ExpectMap({"scaleTargetRef", "minReplicas", "maxReplicas", "metrics", "behavior"})) {
    return;
  }
  const ManifestField workload = spec["scaleTargetRef"];
  if (workload.ExpectMap({"apiVersion", "kind", "name"})) {
    hpa.workload.name = workload["name"].Name();
    hpa.workload.kind = workload["kind"].Name();
    if (workload["apiVersion"].present()) hpa.workload.api_version = workload["apiVersion"].Name();
  }
  if (spec["minReplicas"].present()) {
    hpa.min_instances = spec["minReplicas"].Whole(0, kMaxPoolInstances);
  }
  hpa.max_instances = spec["maxReplicas"].Whole(std::max(hpa.min_instances, 1), kMaxCount);
  if (hpa.max_instances > kMaxPoolInstances) {
    hpa.max_instances = kMaxPoolInstances;
    spec["maxReplicas"].Note(fmt::format("lowered to {}, the most for a pool", kMaxPoolInstances));
  }

  // No block at all is not the same as an empty one.
  hpa.target.behavior.reset();
  if (const ManifestField block = spec["behavior"]; block.OptionalMap({"scaleUp", "scaleDown"})) {
    ScalingBehavior behavior;
    ReadHpaDirection(block["scaleUp"], behavior.grow, hpa.target.tolerance.grow);
    ReadHpaDirection(block["scaleDown"], behavior.shrink, hpa.target.tolerance.shrink);
    hpa.target.behavior = std::move(behavior);
  }
  ReadHpaMetrics(spec, input, hpa);
}

// Metadata that changes what happens in a cluster.
void NoteHpaMetadata(const ManifestField& metadata) {
  const ManifestField annotations = metadata["annotations"];
  for (const std::string& key : annotations.Keys()) {
    if (key.find("autoscal") != std::string::npos || key.starts_with("metric-config.")) {
      annotations[key].Note("this annotation is not honoured");
    }
  }
  if (const ManifestField keda = metadata["labels"]["scaledobject.keda.sh/name"]; keda.present()) {
    keda.Note("KEDA's scaling to and from zero and its fallback are not part of this manifest");
  }
}

absl::Status HpaProblems(std::vector<std::string> problems) {
  if (const std::size_t count = problems.size(); count > kMaxHpaListed) {
    problems.resize(kMaxHpaListed);
    problems.push_back(fmt::format("and {} more problems", count - kMaxHpaListed));
  }
  return absl::InvalidArgumentError(absl::StrJoin(problems, "\n"));
}

}  // namespace
}  // namespace bellows::internal

namespace bellows::kubernetes {

absl::StatusOr<Hpa> ParseHpa(std::string_view text, const HpaOptions& options) {
  internal::YamlTree tree;
  RETURN_IF_ERROR(internal::ParseYaml(text, tree));
  ASSIGN_OR_RETURN(const internal::HpaCandidate chosen, internal::ChooseHpa(tree, options.name));

  internal::ManifestFindings findings;
  const auto version = internal::ManifestField(*chosen.versioned, findings)["apiVersion"];
  if (version.text() != "autoscaling/v2" && version.text() != "autoscaling/v2beta2") {
    version.Refuse(
        "autoscaling/v2 or autoscaling/v2beta2; `kubectl get hpa.v2.autoscaling NAME -o yaml` "
        "prints any autoscaler that way");
    return internal::HpaProblems(std::move(findings.problems));
  }
  const internal::ManifestField root(*chosen.node, findings);
  root.ExpectMap({"apiVersion", "kind", "metadata", "spec", "status"});
  Hpa hpa;
  if (!chosen.name.empty()) hpa.name = root["metadata"]["name"].Name();
  if (!chosen.namespace_name.empty()) hpa.namespace_name = root["metadata"]["namespace"].Name();
  internal::NoteHpaMetadata(root["metadata"]);
  internal::ReadHpaSpec(root["spec"], options.input, hpa);
  if (!findings.problems.empty()) return internal::HpaProblems(std::move(findings.problems));
  RETURN_IF_ERROR(Target(hpa.target)->Check());
  hpa.notes = std::move(findings.notes);
  return hpa;
}

absl::StatusOr<Hpa> LoadHpa(const std::string& path, const HpaOptions& options) {
  const absl::StatusOr<std::string> text =
      internal::ReadFileHead(path, internal::kMaxYamlBytes + 1);
  absl::StatusOr<Hpa> hpa = text.ok() ? ParseHpa(*text, options) : text.status();
  if (hpa.ok()) return hpa;
  const std::string prefix = internal::Printable(path) + ": ";
  const std::string lines = absl::StrReplaceAll(hpa.status().message(), {{"\n", "\n" + prefix}});
  return absl::Status(hpa.status().code(), prefix + lines);
}

}  // namespace bellows::kubernetes
