#include "bellows/config/settings.h"

#include <fmt/core.h>

#include <utility>

#include "base/file.h"
#include "base/status.h"
#include "bellows/model/explain.h"
#include "config/file_syntax.h"

namespace bellows {

Settings::Settings(const std::map<std::string, std::string>& values) {
  for (const auto& [key, value] : values) given_.push_back({.key = key, .value = value});
}

absl::StatusOr<Settings> Settings::FromText(std::string_view text, std::string_view source) {
  Settings settings;
  settings.source_ = internal::Printable(source);
  absl::StatusOr<std::vector<internal::Setting>> lines = internal::ReadSettingLines(text);
  if (!lines.ok()) {
    return absl::InvalidArgumentError(
        fmt::format("{} {}", source.empty() ? "the configuration" : settings.source_,
                    std::string(lines.status().message())));
  }
  settings.given_ = *std::move(lines);
  return settings;
}

absl::StatusOr<Settings> Settings::FromFile(const std::string& path) {
  const absl::StatusOr<std::string> bytes = internal::ReadFileHead(path, kMaxConfigBytes + 1);
  if (bytes.ok()) return FromText(*bytes, path);
  return internal::Prefixed("cannot read " + internal::Printable(path), bytes.status());
}

void Settings::Set(std::string_view key, std::string_view value) {
  overrides_.push_back({.key = std::string(key), .value = std::string(value)});
}

void Settings::SetDefault(std::string_view key, std::string_view value) {
  defaults_.push_back({.key = std::string(key), .value = std::string(value)});
}

}  // namespace bellows
