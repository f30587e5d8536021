// Builds configurations from the text of a file.

#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "bellows/config/config.h"

namespace bellows::config_support {

inline absl::StatusOr<Config> Build(std::string_view text, const StrategyRegistry& registry = {}) {
  const absl::StatusOr<Settings> settings = Settings::FromText(text);
  if (!settings.ok()) return settings.status();
  return BuildConfig(*settings, registry);
}

inline std::string ErrorOf(std::string_view text, const StrategyRegistry& registry = {}) {
  return std::string(Build(text, registry).status().message());
}

// The keys that are set, as they are printed; or else the error.
inline std::string SetKeys(const absl::StatusOr<Config>& config) {
  return config.ok() ? ConfigText(*config, ConfigDetail::kSetKeys)
                     : std::string(config.status().message());
}

}  // namespace bellows::config_support
