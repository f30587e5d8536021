// From text to a pool's options and strategy:
//
//   absl::StatusOr<Config> config = BuildConfig(Settings({{"max_instances", "40"},
//                                                         {"strategy", "backlog"},
//                                                         {"idle_timeout", "10min"}}));
//
// The key `strategy` lists one or more strategies, of which the largest proposal wins. Their keys
// are "backlog.idle_timeout" and so on; the first may leave out its prefix. Setting any key of a
// combinator wraps them in it. Threads: pure functions, but for reading files.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bellows/config/keys.h"
#include "bellows/config/registry.h"
#include "bellows/config/settings.h"
#include "bellows/control/pool_options.h"
#include "bellows/strategy/strategy.h"

namespace bellows {

// Checked, and ready for Planner::Create() or Controller::Create().
struct Config {
  PoolOptions pool{};
  // Fresh. For a second one, build again.
  StrategyPtr strategy{};
  // Every key in force, with its effective value.
  std::vector<KeyInfo> keys{};
  // What is allowed but probably not meant, a line each. Log them.
  std::vector<std::string> warnings{};
};

// An error has one line for each problem, with its key, line, value and what is allowed.
absl::StatusOr<Config> BuildConfig(const Settings& settings, const StrategyRegistry& registry = {});

// Settings::FromFile(), then BuildConfig().
absl::StatusOr<Config> LoadConfig(const std::string& path, const StrategyRegistry& registry = {});

enum class ConfigDetail : std::uint8_t {
  kEveryKey,
  kSetKeys,  // Leaves out what neither the user nor the host set.
};

// A file that builds the same configuration.
std::string ConfigText(const Config& config, ConfigDetail detail = ConfigDetail::kEveryKey);

// Every key of the pool, the strategies and the combinators, as Markdown tables.
std::string KeyReference(const StrategyRegistry& registry = {});

}  // namespace bellows
