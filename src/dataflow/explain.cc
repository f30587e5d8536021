#include "bellows/model/explain.h"

#include <fmt/core.h>

#include <cmath>

#include "bellows/dataflow/scaler.h"

namespace bellows {

std::string_view Name(VertexReason reason) {
  switch (reason) {
      // clang-format off
    case VertexReason::kCollecting: return "collecting";
    case VertexReason::kMissingData: return "missing_data";
    case VertexReason::kExcluded: return "excluded";
    case VertexReason::kSteady: return "steady";
    case VertexReason::kOverloaded: return "overloaded";
    case VertexReason::kUnderused: return "underused";
    case VertexReason::kLimited: return "limited";
    case VertexReason::kIneffective: return "ineffective";
    case VertexReason::kDelayed: return "delayed";
    case VertexReason::kWithinBounds: return "within_bounds";
    case VertexReason::kExcludedPeriod: return "excluded_period";
      // clang-format on
  }
  return "unknown";
}

std::string Explain(const VertexDecision& decision) {
  const int current = decision.current_parallelism;
  const int target = decision.target_parallelism;
  std::string text = internal::Printable(decision.id) + ": ";
  text += target == current
              ? fmt::format("hold {}", current)
              : fmt::format("{} {} -> {}", target > current ? "grow" : "shrink", current, target);
  text += ": " + internal::Words(Name(decision.reason));

  const VertexRates& rates = decision.rates;
  if (!std::isnan(rates.target_rate)) {
    text += fmt::format(", gets {}/s", internal::NumberText(rates.target_rate));
    if (rates.catch_up_rate > 0) {
      text += fmt::format(" and {}/s of lag", internal::NumberText(rates.catch_up_rate));
    }
    if (std::isfinite(rates.true_rate)) {
      text += fmt::format(", can take {}/s", internal::NumberText(rates.true_rate));
    }
  }
  std::string notes;
  if (decision.wanted_parallelism != target) {
    notes += fmt::format(", wanted {}", decision.wanted_parallelism);
  }
  if (decision.limited && decision.reason != VertexReason::kLimited) notes += ", limited";
  if (decision.ineffective) notes += ", its last growth brought too little";
  return notes.empty() ? text : fmt::format("{} ({})", text, notes.substr(2));
}

}  // namespace bellows
