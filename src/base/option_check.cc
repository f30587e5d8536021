#include "base/option_check.h"

#include <fmt/core.h>

#include <cmath>

#include "bellows/model/explain.h"

namespace bellows::internal {
namespace {

// Unrounded, or "1.0001, but must be at most 1" would read as nonsense.
std::string ExactText(Fact fact) {
  if (fact.unit == Fact::Unit::kShare) return fmt::format("{:.12g}%", fact.value * 100);
  return fmt::format("{}{}", fact.value, fact.unit == Fact::Unit::kSeconds ? "s" : "");
}

}  // namespace

OptionCheck& OptionCheck::AtLeast(std::string_view field, Fact value, Fact least) {
  if (std::isfinite(value.value) && value.value >= least.value) return *this;
  return Require(false, field, ExactText(value), "at least " + ExactText(least));
}

OptionCheck& OptionCheck::Above(std::string_view field, Fact value, Fact bound) {
  if (std::isfinite(value.value) && value.value > bound.value) return *this;
  return Require(false, field, ExactText(value), "above " + ExactText(bound));
}

OptionCheck& OptionCheck::Between(std::string_view field, Fact value, Fact least, Fact most) {
  if (value.value >= least.value && value.value <= most.value) return *this;
  return Require(false, field, ExactText(value),
                 fmt::format("from {} to {}", ExactText(least), ExactText(most)));
}

OptionCheck& OptionCheck::Require(bool condition, std::string_view field, std::string_view value,
                                  std::string_view allowed) {
  if (!condition) {
    problems_ += fmt::format("{}{} is {}, but must be {}", problems_.empty() ? "" : "; ", field,
                             Printable(value), allowed);
  }
  return *this;
}

absl::Status OptionCheck::status() const {
  if (problems_.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("{}: {}", owner_, problems_));
}

}  // namespace bellows::internal
