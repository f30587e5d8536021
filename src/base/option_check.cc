#include "base/option_check.h"

#include <fmt/core.h>

#include "bellows/model/explain.h"

namespace bellows::internal {
namespace {

// Unrounded, or "1.0001, but must be at most 1" would read as nonsense.
std::string ExactText(double value, Fact::Unit unit) {
  if (unit == Fact::Unit::kShare) return fmt::format("{:.12g}%", value * 100);
  return fmt::format("{}{}", value, unit == Fact::Unit::kSeconds ? "s" : "");
}

std::string RangeText(const Range& range, Fact::Unit unit) {
  if (std::isinf(range.least.value) && !range.most) return "finite";
  const std::string least = ExactText(range.least.value, unit);
  if (!range.most) return (range.above_least ? "above " : "at least ") + least;
  const std::string most = ExactText(range.most->value, unit);
  return range.above_least ? fmt::format("above {} and at most {}", least, most)
                           : fmt::format("from {} to {}", least, most);
}

}  // namespace

std::string OptionProblem::Text() const {
  return fmt::format("{} is {}, but must be {}", field, Printable(value), allowed);
}

OptionCheck& OptionCheck::Within(std::string_view field, Fact value, const Range& range) {
  if (InRange(value.value, range)) return *this;
  const Fact::Unit unit = value.unit == Fact::Unit::kNumber ? range.least.unit : value.unit;
  return Require(false, field, ExactText(value.value, unit), RangeText(range, unit));
}

OptionCheck& OptionCheck::Require(bool condition, std::string_view field, std::string_view value,
                                  std::string_view allowed) {
  if (!condition)
    problems_.push_back({std::string(field), std::string(value), std::string(allowed)});
  return *this;
}

absl::Status OptionCheck::status() const {
  if (problems_.empty()) return absl::OkStatus();
  std::string message(owner_);
  for (const OptionProblem& problem : problems_) {
    message += (&problem == problems_.data() ? ": " : "; ") + problem.Text();
  }
  return absl::InvalidArgumentError(message);
}

}  // namespace bellows::internal
