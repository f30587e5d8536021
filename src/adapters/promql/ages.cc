#include "adapters/promql/ages.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "absl/strings/numbers.h"
#include "base/status.h"

namespace bellows::internal::prom {

std::size_t SampleAges::IndexOf(const Selector& selector, const std::string& instance) const {
  const auto found = std::ranges::find_if(probes_, [&](const Probe& probe) {
    return probe.selector == selector && probe.by_instance != instance.empty();
  });
  return static_cast<std::size_t>(found - probes_.begin());
}

void SampleAges::Need(const QueryText& query, const std::string& instance) {
  for (const Selector& selector : query.selectors) {
    const std::size_t index = IndexOf(selector, instance);
    if (index == probes_.size()) probes_.push_back({selector, !instance.empty()});
    probes_[index].instances.push_back(instance);
  }
}

absl::Status SampleAges::Fetch(QueryRound& round) {
  RETURN_IF_ERROR(Ask(round, Look::kAtPresent));
  RETURN_IF_ERROR(Ask(round, Look::kOverRange));
  instant_ = round.instant().value_or(0);
  return absl::OkStatus();
}

// timestamp() must wrap the bare selector: around anything else it gives the time of the query.
std::string SampleAges::ProbeText(const Probe& probe, Look look) const {
  const Selector& selector = probe.selector;
  std::string times = fmt::format("timestamp({})", selector.text);
  if (look == Look::kOverRange) {
    // The steps may miss a series that is about to leave the range, and so is as old as that.
    times =
        fmt::format("max_over_time({0}[{1}:5s]) or 0 * count_over_time({2}[{1}]) + time() - {3}",
                    times, selector.range, selector.text, LengthOfRange(selector.range).count());
  }
  // An old series still weighs fully in a sum of present values, but fades out of a range.
  return fmt::format("{} by ({}) ({})", selector.range.empty() ? "min" : "max",
                     probe.by_instance ? instance_label_ : "", times);
}

absl::Status SampleAges::Ask(QueryRound& round, Look look) {
  std::string query;
  for (std::size_t i = 0; i < probes_.size(); ++i) {
    const Probe& probe = probes_[i];
    const bool all_found = std::ranges::all_of(probe.instances, [&](const std::string& instance) {
      return probe.taken.contains(instance) || probe.taken.contains("");
    });
    if (look == Look::kOverRange && (all_found || probe.selector.range.empty())) continue;
    query += (query.empty() ? "" : " or ") + AsProbe(ProbeText(probe, look), i);
  }
  if (query.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::vector<Series> answer, round.Ask(query));
  for (const Series& series : answer) {
    std::size_t index = 0;
    if (!absl::SimpleAtoi(series.Label(kProbeLabel), &index) || index >= probes_.size() ||
        !std::isfinite(series.value)) {
      return absl::DataLossError("the server gave a series that was not asked for");
    }
    const auto [taken, is_new] =
        probes_[index].taken.emplace(series.Label(instance_label_), series.value);
    if (is_new && look == Look::kOverRange) probes_[index].only_in_range.insert(taken->first);
  }
  return absl::OkStatus();
}

Duration SampleAges::Of(const QueryText& query, const std::string& instance) const {
  double oldest = instant_;
  for (const Selector& selector : query.selectors) {
    const Probe& probe = probes_[IndexOf(selector, instance)];
    const bool is_absent = query.adds_up_range ? probe.only_in_range.contains(instance)
                                               : HasJustEnded(probe, instance);
    if (is_absent && query.has_default) continue;
    const std::map<std::string, double>& taken = probe.taken;
    auto found = taken.find(instance);
    if (found == taken.end()) found = taken.find("");
    // The query may have renamed the label. It is then at least as old as the newest series.
    if (found == taken.end()) {
      found = std::ranges::max_element(taken, {}, [](const auto& each) { return each.second; });
    }
    if (found != taken.end()) oldest = std::min(oldest, found->second);
  }
  return AgeAt(instant_, oldest);
}

bool SampleAges::Fades(const QueryText& query, const std::string& instance) const {
  return query.adds_up_range && !query.has_default &&
         std::ranges::any_of(query.selectors, [&](const Selector& selector) {
           return HasJustEnded(probes_[IndexOf(selector, instance)], instance);
         });
}

bool SampleAges::HasJustEnded(const Probe& probe, const std::string& instance) const {
  // Prometheus repeats a sample for this long, unless its series has ended.
  constexpr std::chrono::minutes kLookBack{5};
  return probe.only_in_range.contains(instance) &&
         AgeAt(instant_, probe.taken.at(instance)) < kLookBack;
}

Duration AgeAt(double instant, double taken) {
  constexpr Seconds kOldest = std::chrono::years(100);
  return std::chrono::round<std::chrono::milliseconds>(
      std::clamp(Seconds(instant - taken), Seconds::zero(), kOldest));
}

}  // namespace bellows::internal::prom
