#include "bellows/config/settings.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <utility>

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
  const auto unreadable = [&](int error) {
    return absl::Status(
        error == ENOENT ? absl::StatusCode::kNotFound : absl::StatusCode::kFailedPrecondition,
        fmt::format("cannot read {}: {}", internal::Printable(path),
                    std::generic_category().message(error)));
  };
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
  if (!file) return unreadable(errno);
  // One byte too many is enough to refuse a file of any size.
  std::string bytes(kMaxConfigBytes + 1, '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  if (std::ferror(file.get()) != 0) return unreadable(errno);
  return FromText(bytes, path);
}

void Settings::Set(std::string_view key, std::string_view value) {
  overrides_.push_back({.key = std::string(key), .value = std::string(value)});
}

void Settings::SetDefault(std::string_view key, std::string_view value) {
  defaults_.push_back({.key = std::string(key), .value = std::string(value)});
}

}  // namespace bellows
