#include "adapters/kubernetes/hpa_metrics.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "base/text.h"
#include "bellows/model/count.h"

namespace bellows::internal {
namespace {

constexpr std::size_t kMaxHpaMetrics = 100;

// In the order of the types in ReadHpaMetric().
enum class HpaSource : std::uint8_t { kResource, kContainerResource, kPods, kObject, kExternal };

struct HpaMetric {
  ManifestField field;
  TargetMetric metric{};
  // "cpu" or "memory"; empty for a custom metric.
  std::string resource{};
  // Which series of a custom metric is meant, in words.
  std::string scope{};
};

struct HpaTargetForm {
  std::string type;
  std::string field;
  MetricKind kind;
};

std::vector<HpaTargetForm> HpaTargetForms(HpaSource source) {
  if (source == HpaSource::kObject || source == HpaSource::kExternal) {
    return {{"AverageValue", "averageValue", MetricKind::kTotalPerInstance},
            {"Value", "value", MetricKind::kValue}};
  }
  std::vector<HpaTargetForm> forms = {{"AverageValue", "averageValue", MetricKind::kAverageValue}};
  if (source != HpaSource::kPods) {
    forms.push_back({"Utilization", "averageUtilization", MetricKind::kUtilization});
  }
  return forms;
}

// Kubernetes goes by the type only for an Object metric, and otherwise by the field that is set.
// Where it would refuse the manifest for setting both, the type decides here.
std::optional<HpaTargetForm> ChooseHpaTargetForm(const ManifestField& target, HpaSource source) {
  std::vector<HpaTargetForm> forms = HpaTargetForms(source);
  const auto is_set = [&](const HpaTargetForm& form) { return target[form.field].present(); };
  if (source != HpaSource::kObject && std::ranges::count_if(forms, is_set) == 1) {
    if (!target["type"].OneOf({"AverageValue", "Utilization", "Value"})) return std::nullopt;
    return std::move(*std::ranges::find_if(forms, is_set));
  }
  std::vector<std::string> types(forms.size());
  std::ranges::transform(forms, types.begin(), &HpaTargetForm::type);
  const std::optional<std::size_t> type = target["type"].OneOf(types);
  if (!type) return std::nullopt;
  return std::move(forms[*type]);
}

void ReadHpaTarget(const ManifestField& target, HpaSource source, TargetMetric& metric) {
  if (!target.ExpectMap({"type", "averageUtilization", "averageValue", "value"})) return;
  const std::optional<HpaTargetForm> form = ChooseHpaTargetForm(target, source);
  if (!form) return;

  const ManifestField used = target[form->field];
  metric.kind = form->kind;
  metric.target = metric.kind == MetricKind::kUtilization ? used.Whole(1, kMaxCount) / 100.0
                                                          : used.Quantity(false);
  if (target["type"].text() != form->type) {
    target["type"].Note(
        fmt::format("read as {}, as Kubernetes does, because {} is set", form->type, form->field));
  }
  for (const char* other : {"averageUtilization", "averageValue", "value"}) {
    if (other != form->field && target[other].present()) {
      target[other].Note(fmt::format("not used, because the target is {}", form->field));
    }
  }
}

std::string HpaSelectorText(const ManifestField& selector) {
  if (!selector.OptionalMap({"matchLabels", "matchExpressions"})) return "";
  std::vector<std::string> terms;
  const ManifestField labels = selector["matchLabels"];
  for (const std::string& key : labels.Keys()) {
    terms.push_back(QuotedText(key) + " = " + QuotedText(labels[key].text()));
  }
  for (const ManifestField& term : selector["matchExpressions"].Items(100)) {
    if (!term.ExpectMap({"key", "operator", "values"})) continue;
    terms.push_back(fmt::format("{} {}", QuotedText(term["key"].Name()), term["operator"].Name()));
    for (const ManifestField& value : term["values"].Items(100)) {
      terms.back() += " " + QuotedText(value.text());
    }
  }
  return terms.empty() ? "" : " where " + absl::StrJoin(terms, ", ");
}

void ReadHpaResource(const ManifestField& body, HpaSource source, HpaMetric& out) {
  out.resource = body["name"].Name();
  out.metric.signal = out.resource;
  if (source == HpaSource::kContainerResource) {
    out.metric.signal = body["container"].Name() + "/" + out.resource;
  }
  if (out.metric.kind == MetricKind::kUtilization) {
    out.metric.request_signal = out.metric.signal + "_request";
  }
}

void ReadHpaCustomMetric(const ManifestField& body, HpaSource source, HpaMetric& out) {
  const ManifestField object = body["describedObject"];
  if (source == HpaSource::kObject && object.ExpectMap({"apiVersion", "kind", "name"})) {
    const std::string kind = object["kind"].Name();
    out.scope = fmt::format(" of the {} {}", kind, object["name"].Name());
  }
  if (!body["metric"].ExpectMap({"name", "selector"})) return;
  out.metric.signal = body["metric"]["name"].Name();
  out.scope += HpaSelectorText(body["metric"]["selector"]);
}

std::optional<HpaMetric> ReadHpaMetric(const ManifestField& field) {
  const std::vector<std::string> types = {"Resource", "ContainerResource", "Pods", "Object",
                                          "External"};
  const std::vector<std::string> keys = {"resource", "containerResource", "pods",
                                         "object",   "external",          "type"};
  const std::vector<std::vector<std::string>> body_keys = {{"target", "name"},
                                                           {"target", "name", "container"},
                                                           {"target", "metric"},
                                                           {"target", "metric", "describedObject"},
                                                           {"target", "metric"}};
  if (!field.ExpectMap(keys)) return std::nullopt;
  const std::optional<std::size_t> type = field["type"].OneOf(types);
  if (!type) return std::nullopt;
  for (std::size_t other = 0; other < types.size(); ++other) {
    if (other != *type && field[keys[other]].present()) {
      field[keys[other]].Refuse("absent, because the type is " + types[*type]);
    }
  }
  const ManifestField body = field[keys[*type]];
  if (!body.ExpectMap(body_keys[*type])) return std::nullopt;

  const auto source = static_cast<HpaSource>(*type);
  HpaMetric out{.field = field};
  ReadHpaTarget(body["target"], source, out.metric);
  if (source == HpaSource::kResource || source == HpaSource::kContainerResource) {
    ReadHpaResource(body, source, out);
  } else {
    ReadHpaCustomMetric(body, source, out);
  }
  out.metric.skewed_by_start_up = out.resource == "cpu";
  return out;
}

// Metrics of one name that mean different series, such as two queues, get a signal each.
void MapHpaToSignals(const std::vector<HpaMetric>& metrics, TargetOptions& target) {
  using Series = std::pair<bool, std::string>;
  std::map<std::string, std::map<Series, std::size_t>> numbers;
  for (const HpaMetric& each : metrics) {
    const std::string& name = each.metric.signal;
    const Series series(IsPerInstance(each.metric.kind), each.resource + each.scope);
    const std::size_t next = numbers[name].size() + 1;
    const std::size_t number = numbers[name].try_emplace(series, next).first->second;
    TargetMetric metric = each.metric;
    if (number > 1) metric.signal += fmt::format("#{}", number);
    if (!each.scope.empty() || number > 1) {
      each.field.Note(fmt::format("bellows fetches no metrics, so the signal {} must be {}{}",
                                  QuotedText(metric.signal), name, each.scope));
    }
    target.metrics.push_back(std::move(metric));
  }
}

void MapHpaToLoad(const HpaMetric& each, TargetOptions& target) {
  const std::string name = each.metric.signal + each.scope;
  if (!each.resource.empty() && each.resource != "cpu") {
    return each.field.Note(name + " is left out, because nothing in the load stands for it");
  }
  TargetMetric metric = {.kind = each.metric.kind, .target = each.metric.target};
  std::string_view meaning = "running and queued jobs, per instance";
  if (each.resource == "cpu") {
    metric.load = LoadPart::kBusy;
    meaning = metric.kind == MetricKind::kUtilization ? "the share of slots that are busy"
                                                      : "one core for each busy slot";
  } else if (metric.kind == MetricKind::kValue) {
    metric.load = LoadPart::kQueued;
    meaning = "the number of queued jobs";
  }
  each.field.Note(fmt::format("{} is read as {}", name, meaning));
  if (metric.kind == MetricKind::kUtilization && metric.target * (1 + target.tolerance.grow) >= 1) {
    each.field.Note("that share ends at 100%, so this target never grows the pool");
  }
  target.metrics.push_back(std::move(metric));
}

}  // namespace

void ReadHpaMetrics(const ManifestField& spec, kubernetes::HpaInput input, kubernetes::Hpa& hpa) {
  const ManifestField list = spec["metrics"];
  std::vector<HpaMetric> metrics;
  for (const ManifestField& item : list.Items(kMaxHpaMetrics)) {
    std::optional<HpaMetric> metric = ReadHpaMetric(item);
    if (metric) metrics.push_back(*std::move(metric));
  }
  // Judging stand-in values would report problems that the manifest does not have.
  if (!spec.manifest_is_sound()) return;
  if (metrics.empty()) {
    list.Note("there are none, which to Kubernetes means cpu at 80% utilization");
    metrics.push_back({.field = list,
                       .metric = {.signal = "cpu", .target = 0.8, .request_signal = "cpu_request"},
                       .resource = "cpu"});
  }
  const auto per_instance = [](const HpaMetric& each) { return IsPerInstance(each.metric.kind); };
  if (hpa.min_instances == 0 && std::ranges::all_of(metrics, per_instance)) {
    spec["minReplicas"].Refuse("at least 1 unless there is an Object or External metric");
  }

  if (input == kubernetes::HpaInput::kSignals) return MapHpaToSignals(metrics, hpa.target);
  for (const HpaMetric& each : metrics) MapHpaToLoad(each, hpa.target);
  if (hpa.target.metrics.empty()) {
    list.Refuse("one with cpu or a custom metric, since nothing in the load stands for memory");
  }
}

}  // namespace bellows::internal
