// A matcher from a description and a predicate.

#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <ostream>
#include <string>
#include <utility>

namespace bellows::internal {

template <typename Value>
class DescribedMatcher {
 public:
  using is_gtest_matcher = void;

  DescribedMatcher(std::string description, std::function<bool(const Value&)> matches)
      : description_(std::move(description)), matches_(std::move(matches)) {}

  bool MatchAndExplain(const Value& value, std::ostream* /*out*/) const { return matches_(value); }
  void DescribeTo(std::ostream* out) const { *out << description_; }
  void DescribeNegationTo(std::ostream* out) const { *out << "not (" << description_ << ")"; }

 private:
  std::string description_;
  std::function<bool(const Value&)> matches_;
};

}  // namespace bellows::internal
