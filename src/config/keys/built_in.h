// The one declaration of each key that bellows itself has.

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bellows/config/keys.h"
#include "bellows/config/registry.h"
#include "bellows/control/pool_options.h"

namespace bellows::internal {

inline constexpr KeyRange kPoolSizeRange{.most = kMaxPoolInstances};
inline constexpr KeyRange kFromOneRange{.least = 1};
inline constexpr KeyRange kPositiveRange{.above_least = true};
inline constexpr KeyRange kShareRange{.most = 1};

PoolOptions DeclarePool(Keys& keys);
void DeclareTimeZone(Keys& keys, std::string& name, Keys::Help help);

std::vector<StrategyRegistry::Entry> BuiltInStrategies();
StrategyPtr DeclareSchedule(Keys& keys);
StrategyPtr DeclareTarget(Keys& keys);

struct CombinatorEntry {
  std::string_view name;
  std::string_view summary;
  StrategyPtr (*wrap)(Keys& keys, StrategyPtr inner);
};

// In the order in which they wrap, innermost first.
std::span<const CombinatorEntry> BuiltInCombinators();

// Whether a strategy could go by this name: it is well formed, and means nothing else in a key.
bool IsStrategyName(std::string_view name);

}  // namespace bellows::internal
