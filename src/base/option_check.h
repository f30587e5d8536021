// Collects what is wrong with a set of options into one status, worded the same everywhere:
//
//   backlog: idle_timeout is -5s, but must be at least 0s

#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "bellows/model/cause.h"

namespace bellows::internal {

class OptionCheck {
 public:
  // `owner` is what the options belong to, such as "backlog".
  explicit OptionCheck(std::string_view owner) : owner_(owner) {}

  // These three take numbers and durations, and refuse NaN and infinity.
  OptionCheck& AtLeast(std::string_view field, Fact value, Fact least);
  OptionCheck& Above(std::string_view field, Fact value, Fact bound);
  OptionCheck& Between(std::string_view field, Fact value, Fact least, Fact most);

  // `allowed` completes "but must be ...".
  OptionCheck& Require(bool condition, std::string_view field, std::string_view value,
                       std::string_view allowed);

  absl::Status status() const;

 private:
  std::string_view owner_;
  std::string problems_;
};

}  // namespace bellows::internal
