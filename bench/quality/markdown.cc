#include "bench/quality/markdown.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <string_view>
#include <vector>

namespace bellows::quality {
namespace {

std::string SummaryRows(std::string_view loads, std::span<const Result> results,
                        std::span<const Condition> conditions) {
  std::string rows;
  for (std::size_t i = 0; i < conditions.size() && !results.empty(); ++i) {
    const Summary summary = Summarize(results, i);
    rows += fmt::format("| {} | {} | {} of {} | {:.2f} | {:.3f} | {:.2f} | {:.2f} |\n", loads,
                        conditions[i].name, summary.met, summary.loads, summary.worst_spent,
                        summary.cost, summary.worst_cost, summary.launches);
  }
  return rows;
}

}  // namespace

std::string ResultTable(std::span<const Result> results, std::size_t condition) {
  std::string table =
      "| Load | Objective | Budget spent | Cost/bound | Peer's | Over peer | Launches | Peer's | "
      "Peer |\n"
      "|---|---|--:|--:|--:|--:|--:|--:|---|\n";
  for (const Result& result : results) {
    const sim::Score& score = result.scores.at(condition);
    const Peer& peer = result.peer;
    table += fmt::format(
        "| `{}`{} | {} | {:.2f} | {:.3f} | {:.3f} | {:.3f} | {} | {} | `{}` |\n", result.name,
        result.set_aside ? " (set aside)" : "", score.met ? "met" : "**missed**",
        result.Spent(condition), score.cost_over_bound(), peer.score.cost_over_bound(),
        result.CostOverPeer(condition), score.launches, peer.score.launches, peer.strategy);
  }
  return table;
}

std::string SummaryTable(std::span<const Result> results, std::span<const Condition> conditions) {
  std::vector<Result> set_aside;
  std::ranges::copy_if(results, std::back_inserter(set_aside), &Result::set_aside);
  return "| Loads | Conditions | Met | Worst spent | Cost over peer | Worst cost | Launches over "
         "peer |\n"
         "|---|---|--:|--:|--:|--:|--:|\n" +
         SummaryRows("all", results, conditions) + SummaryRows("set aside", set_aside, conditions);
}

}  // namespace bellows::quality
