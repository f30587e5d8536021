// Collects what is wrong with a set of options into one status, worded the same everywhere:
//
//   backlog: idle_timeout is -5s, but must be at least 0s
//
// Options that are also configuration keys are declared through option_list.h instead.

#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "bellows/model/cause.h"

namespace bellows::internal {

// Of numbers or durations. Both ends are allowed. With a Fact::Share as `least`, messages use %.
struct Range {
  Fact least = 0;
  std::optional<Fact> most{};
  // Leaves out `least` itself.
  bool above_least = false;
  // A program may pass more, as when it asks for as many instances as the pool allows.
  bool most_binds_only_keys = false;
};

// For a Range or a KeyRange. NaN and infinity are in none.
template <typename AnyRange>
bool InRange(double value, const AnyRange& range) {
  return std::isfinite(value) && (!range.most || value <= range.most->value) &&
         (range.above_least ? value > range.least.value : value >= range.least.value);
}

struct OptionProblem {
  // "`field` is `value`, but must be `allowed`".
  std::string Text() const;

  std::string field;
  std::string value;
  std::string allowed;
};

class OptionCheck {
 public:
  // `owner` is what the options belong to, such as "backlog".
  explicit OptionCheck(std::string_view owner) : owner_(owner) {}
  OptionCheck(const OptionCheck&) = default;
  OptionCheck& operator=(const OptionCheck&) = default;
  virtual ~OptionCheck() = default;

  OptionCheck& Within(std::string_view field, Fact value, const Range& range);
  OptionCheck& AtLeast(std::string_view field, Fact value, Fact least) {
    return Within(field, value, {.least = least});
  }
  OptionCheck& Above(std::string_view field, Fact value, Fact bound) {
    return Within(field, value, {.least = bound, .above_least = true});
  }
  OptionCheck& Between(std::string_view field, Fact value, Fact least, Fact most) {
    return Within(field, value, {.least = least, .most = most});
  }

  // `allowed` completes "but must be ...".
  OptionCheck& Require(bool condition, std::string_view field, std::string_view value,
                       std::string_view allowed);

  const std::vector<OptionProblem>& problems() const { return problems_; }
  absl::Status status() const;

 private:
  std::string_view owner_;
  std::vector<OptionProblem> problems_;
};

}  // namespace bellows::internal
