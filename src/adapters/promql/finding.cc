#include "adapters/promql/finding.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/status.h"
#include "base/text.h"

namespace bellows::internal::prom {
namespace {

absl::Status NoSeries() { return absl::NotFoundError("it gives no series"); }

// Instances that are not ready may be working all the same, or be too busy to answer.
Finding WhileNoneIsReady(const Snapshot& snapshot) {
  if (snapshot.requested_instances == 0) return {};
  return {.status = absl::NotFoundError("it gives no series, and no instance is ready"),
          .none_is_ready = true};
}

absl::Status CheckSampleValue(const Question& question, double value) {
  const bool is_amount = question.role != Question::Role::kSignal;
  if (std::isfinite(value) && (!is_amount || value >= 0)) return absl::OkStatus();
  return absl::OutOfRangeError(fmt::format("it gives {}, but must give a number{}",
                                           std::isnan(value) ? "NaN" : fmt::format("{}", value),
                                           is_amount ? " of at least 0" : ""));
}

std::string DifferingLabel(const Series& one, const Series& other) {
  for (const Series* series : {&one, &other}) {
    for (const auto& [name, value] : series->labels) {
      if (one.Label(name) != other.Label(name)) return QuotedText(name);
    }
  }
  return "nothing";
}

Finding JudgeForPool(const Question& question, std::span<const Series> answer,
                     const Snapshot& snapshot) {
  const bool is_total = question.role == Question::Role::kTotal;
  if (answer.empty()) {
    const bool is_about_instances = is_total || question.role == Question::Role::kBusySlots;
    if (!is_about_instances || AnyInstanceIsReady(snapshot)) return {NoSeries()};
    return is_total ? Finding() : WhileNoneIsReady(snapshot);
  }
  if (answer.size() > 1 && !is_total) {
    return {absl::InvalidArgumentError(
        fmt::format("it gives {} series, which differ in {}, but must give one; try sum() or max()",
                    answer.size(), DifferingLabel(answer[0], answer[1])))};
  }
  Finding finding;
  for (const Series& series : answer) {
    if (absl::Status bad = CheckSampleValue(question, series.value); !bad.ok()) return {bad};
    finding.samples.push_back({series.value});
  }
  return finding;
}

absl::Status WhyNoInstanceIsFound(std::span<const Series> answer, const std::string& label,
                                  const Snapshot& snapshot) {
  if (snapshot.instances.empty()) {
    return absl::FailedPreconditionError("it is for each instance, but the pool lists none");
  }
  if (answer.empty()) return NoSeries();
  const bool labelled =
      std::ranges::any_of(answer, [&](const Series& each) { return each.labels.contains(label); });
  if (!labelled) {
    return absl::InvalidArgumentError(
        fmt::format("none of its series has the label {0}; try sum by ({0})", label));
  }
  return absl::NotFoundError(fmt::format("it gives no series for a ready instance, as with {}={}",
                                         label, QuotedText(snapshot.instances.front().id)));
}

Finding JudgeForInstances(const Question& question, std::span<const Series> answer,
                          const std::string& label, Snapshot& snapshot) {
  std::multimap<std::string, const Series*> by_id;
  for (const Series& series : answer) by_id.emplace(series.Label(label), &series);
  Finding finding;
  absl::Status bad_value;
  bool ready_one_has_sample = false;
  for (Instance& instance : snapshot.instances) {
    const auto [first, last] = by_id.equal_range(instance.id);
    const auto whose = [&] { return fmt::format("{}={}", label, QuotedText(instance.id)); };
    if (std::distance(first, last) > 1) {
      return {absl::InvalidArgumentError(fmt::format(
          "it gives several series for {}, which differ in {}, but must give one; try sum by ({})",
          whose(), DifferingLabel(*first->second, *std::next(first)->second), label))};
    }
    const bool ready = TakesWork(instance.state);
    if (first == last) {
      if (ready) finding.status.Update(absl::DataLossError("it gives no series for " + whose()));
    } else if (absl::Status bad = CheckSampleValue(question, first->second->value); !bad.ok()) {
      if (ready) bad_value.Update(Prefixed("for " + whose(), bad));
    } else {
      finding.samples.push_back({first->second->value, &instance});
      ready_one_has_sample = ready_one_has_sample || ready;
    }
  }
  if (!bad_value.ok()) finding.status = bad_value;
  if (ready_one_has_sample) return finding;
  if (!AnyInstanceIsReady(snapshot)) {
    return finding.samples.empty() ? WhileNoneIsReady(snapshot) : finding;
  }
  return {bad_value.ok() ? WhyNoInstanceIsFound(answer, label, snapshot) : bad_value};
}

}  // namespace

bool AnyInstanceIsReady(const Snapshot& snapshot) {
  if (snapshot.instances.empty()) {
    const int observed = snapshot.observed_instances.value_or(snapshot.requested_instances);
    return snapshot.ready_instances.value_or(observed) > 0;
  }
  return std::ranges::any_of(snapshot.instances, TakesWork, &Instance::state);
}

Finding Judge(const Question& question, std::span<const Series> answer,
              const std::string& instance_label, Snapshot& snapshot) {
  return question.scope == promql::Scope::kInstance
             ? JudgeForInstances(question, answer, instance_label, snapshot)
             : JudgeForPool(question, answer, snapshot);
}

}  // namespace bellows::internal::prom
