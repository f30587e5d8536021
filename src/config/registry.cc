#include "bellows/config/registry.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "config/keys/built_in.h"
#include "config/reader.h"

namespace bellows {

bool internal::IsStrategyName(std::string_view name) {
  const auto combinators = BuiltInCombinators();
  return !name.empty() && name.size() <= 64 &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos &&
         name != "pool" && name != "backoff" &&
         std::none_of(combinators.begin(), combinators.end(),
                      [&](const CombinatorEntry& each) { return each.name == name; });
}

StrategyRegistry::StrategyRegistry() : entries_(internal::BuiltInStrategies()) {}

absl::Status StrategyRegistry::Add(std::string_view name, std::string_view summary,
                                   StrategyFactory factory) {
  if (!internal::IsStrategyName(name)) {
    return absl::InvalidArgumentError(
        fmt::format("name is {}, but must be 1 to 64 lower-case letters, digits or '_', and not "
                    "pool, backoff or the name of a combinator",
                    internal::QuotedText(name)));
  }
  if (!factory) return absl::InvalidArgumentError("factory is empty, but must be set");
  for (const Entry& entry : entries_) {
    if (entry.name == name) {
      return absl::AlreadyExistsError(fmt::format("there is already a strategy \"{}\"", name));
    }
  }
  entries_.push_back({std::string(name), std::string(summary), std::move(factory)});
  return absl::OkStatus();
}

absl::StatusOr<std::vector<KeyInfo>> StrategyRegistry::KeysOf(std::string_view name) const {
  std::vector<std::string> names;
  for (const Entry& entry : entries_) {
    names.push_back(entry.name);
    if (entry.name != internal::NormalKey(name)) continue;
    internal::ConfigReader reader;
    Keys keys = reader.Enter({.section = entry.name, .prefix = entry.name + "."});
    entry.factory(keys);
    return reader.keys();
  }
  return absl::NotFoundError(fmt::format(
      "strategy is {}, but must be {}", internal::QuotedText(name), internal::Alternatives(names)));
}

}  // namespace bellows
