#include "sim/report/score_table.h"

#include <fmt/core.h>

#include "bellows/config/values.h"
#include "bellows/model/explain.h"

namespace bellows::internal {

std::array<std::string, kScoreHeadings.size()> ScoreCells(const sim::Score& score) {
  return {NumberText(Seconds(score.cost).count() / 3600),
          fmt::format("{:.2f}", score.cost_over_bound()),
          fmt::format("{:.2f}%", score.late_share() * 100),
          score.met ? "met" : "missed",
          FactText(score.wait.p50),
          FactText(score.wait.p95),
          FactText(score.wait.p99),
          FactText(score.wait.max),
          std::to_string(score.launches)};
}

std::string JobsText(std::span<const sim::Job> jobs) {
  const Seconds span = jobs.empty() ? sim::Millis() : jobs.back().arrival;
  const double days = span / std::chrono::days(1);
  return fmt::format("{} {} over {}", jobs.size(), jobs.size() == 1 ? "job" : "jobs",
                     days >= 2 ? NumberText(days) + " days" : FactText(span));
}

std::string ObjectiveText(const WaitObjective& objective) {
  return fmt::format("{:.9g}% of jobs start within {}", 100 - objective.late_share * 100,
                     DurationText(objective.wait));
}

}  // namespace bellows::internal
