#include "adapters/promql/doubts.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/text.h"
#include "bellows/model/explain.h"

namespace bellows::internal::prom {

void DoubtOldSamples(Duration max_age, Finding& finding) {
  const auto is_old = [&](const Finding::Sample& sample) { return sample.age > max_age; };
  std::erase_if(finding.samples,
                [&](const auto& sample) { return is_old(sample) && !sample.is_expected(); });
  const auto old = std::ranges::find_if(finding.samples, is_old);
  if (old == finding.samples.end()) return;
  finding.status.Update(absl::DataLossError(
      fmt::format("{} is {} old, which is beyond max_signal_age",
                  old->listed != nullptr ? "the sample of " + QuotedText(old->listed->id) : "it",
                  FactText(old->age))));
  if (std::ranges::any_of(finding.samples, [&](const auto& sample) {
        return sample.is_expected() && !is_old(sample);
      })) {
    std::erase_if(finding.samples, is_old);
  }
}

OutageWatch::OutageWatch(const QueryText& query) {
  if (!query.adds_up_range) return;
  for (const Selector& selector : query.selectors) {
    longest_range_ = std::max(longest_range_, LengthOfRange(selector.range));
  }
}

absl::Status OutageWatch::NoteAnswer(double instant) {
  constexpr Seconds kLongestScrapeInterval = std::chrono::minutes(1);
  constexpr Seconds kLongestDoubt = std::chrono::minutes(30);
  const std::optional<double> before = std::exchange(answered_, instant);
  // The server's clock may have been set back.
  if (instant < back_since_) doubted_until_ = 0;
  if (const auto failures = static_cast<double>(std::exchange(failures_, 0)); failures > 0) {
    // From the first failure to the last, so that a single one is no outage.
    const Seconds outage((instant - before.value_or(instant)) * (failures - 1) / (failures + 1));
    Seconds doubt = std::min(outage, kLongestScrapeInterval);
    // Once for the range to fill, and once more for low values to leave a strategy's window.
    if ((!before && failures > 1) || outage > longest_range_ / 4)
      doubt = std::max(doubt, 2 * longest_range_);
    back_since_ = instant;
    doubted_until_ = std::max(doubted_until_, instant + std::min(doubt, kLongestDoubt).count());
  }
  if (instant >= doubted_until_) return absl::OkStatus();
  const auto left = std::chrono::ceil<std::chrono::seconds>(Seconds(doubted_until_ - instant));
  return absl::UnavailableError(
      fmt::format("it is back from an outage, and may be too low for another {}", FactText(left)));
}

}  // namespace bellows::internal::prom
