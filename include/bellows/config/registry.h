// The strategies that a configuration may name. Add your own:
//
//   StrategyRegistry registry;
//   absl::Status added = registry.Add("always", "One size.", [](Keys& keys) {
//     int instances = 1;
//     keys.Declare("instances", instances, "The size.");
//     return Fixed(instances);
//   });
//
// Threads: a value. Its const methods may run at once, if the factories may.

#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bellows/config/keys.h"
#include "bellows/strategy/strategy.h"

namespace bellows {

// Declares the strategy's keys and makes it. It is also called just to list the keys, and when
// some are wrong, so it should do nothing else.
using StrategyFactory = std::function<StrategyPtr(Keys& keys)>;

class StrategyRegistry {
 public:
  struct Entry {
    std::string name{};
    std::string summary{};
    StrategyFactory factory{};
  };

  // Holds the reference strategies.
  StrategyRegistry();

  // A name is lower-case letters, digits and '_'. One that is taken is refused.
  absl::Status Add(std::string_view name, std::string_view summary, StrategyFactory factory);

  const std::vector<Entry>& entries() const { return entries_; }

  // A strategy's keys, at their defaults. The name of a group reads "NAME".
  absl::StatusOr<std::vector<KeyInfo>> KeysOf(std::string_view name) const;

 private:
  std::vector<Entry> entries_;
};

}  // namespace bellows
