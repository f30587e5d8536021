#include "sim/report/score_table.h"

#include <fmt/core.h>

#include "bellows/config/values.h"
#include "bellows/model/explain.h"

namespace bellows::internal {

std::vector<std::string> ScoreHeadings(const std::optional<Pricing>& pricing) {
  std::vector<std::string> headings = {"instance-hours", "cost/bound", "late", "objective",
                                       "wait p50",       "p95",        "p99",  "max",
                                       "launches"};
  if (pricing) headings.insert(headings.begin(), "monthly");
  return headings;
}

std::vector<std::string> ScoreCells(const sim::Score& score, ScoreKnown known,
                                    const std::optional<Pricing>& pricing) {
  const bool knows_late = known != ScoreKnown::kCost;
  const auto wait = [&](sim::Millis time) {
    return known == ScoreKnown::kAll ? FactText(time) : "-";
  };
  const char* const verdict = score.met ? "met" : "missed";
  std::vector<std::string> cells = {
      NumberText(Seconds(score.cost).count() / 3600),
      known == ScoreKnown::kAll || score.work > sim::Millis()
          ? fmt::format("{:.2f}", score.cost_over_bound())
          : "-",
      knows_late ? fmt::format("{:.2f}%", score.late_share() * 100) : "-",
      knows_late ? verdict : "-",
      wait(score.wait.p50),
      wait(score.wait.p95),
      wait(score.wait.p99),
      wait(score.wait.max),
      std::to_string(score.launches)};
  if (pricing) cells.insert(cells.begin(), MoneyText(pricing->PerMonth(score.cost)));
  return cells;
}

std::string MarksText(const RoundTally& tally) {
  std::string text = tally.blind() ? "blind" : "";
  if (tally.rounds_over_max == 0) return text;
  const double share =
      static_cast<double>(tally.rounds_over_max) / static_cast<double>(tally.rounds);
  return fmt::format("{}{}wanted over max in {} of rounds", text, text.empty() ? "" : "; ",
                     share < 0.01 ? "under 1%" : fmt::format("{:.0f}%", 100 * share));
}

std::string MoneyText(double amount) {
  if (amount < 100) return fmt::format("{:.2f}", amount);
  std::string digits = fmt::format("{:.0f}", amount);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string SpanText(Seconds span) {
  const double days = span / std::chrono::days(1);
  return days >= 2 ? NumberText(days) + " days" : FactText(span);
}

std::string JobsText(const JobSource& jobs) {
  return fmt::format("{} {} over {}", jobs.size(), jobs.size() == 1 ? "job" : "jobs",
                     SpanText(jobs.totals().last_arrival));
}

std::string ObjectiveText(const WaitObjective& objective) {
  return fmt::format("{:.9g}% of jobs start within {}", 100 - objective.late_share * 100,
                     DurationText(objective.wait));
}

}  // namespace bellows::internal
