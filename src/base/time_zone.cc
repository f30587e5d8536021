#include "base/time_zone.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace bellows::internal {
namespace {

// A name becomes a path, so it must not be able to leave the database.
bool IsZoneName(std::string_view name) {
  return !name.empty() && name.size() <= 64 && name.front() != '/' && name.back() != '/' &&
         std::all_of(name.begin(), name.end(), [](char c) {
           return absl::ascii_isalnum(static_cast<unsigned char>(c)) || c == '/' || c == '_' ||
                  c == '-' || c == '+';
         });
}

// `name` in the letter case that the database has, where that can be told.
std::string ZoneSpelling(std::string_view name) {
  if (absl::EqualsIgnoreCase(std::string(name), "UTC")) return "UTC";
  const char* database = std::getenv("TZDIR");
  const std::filesystem::path root =
      database != nullptr && *database != '\0' ? database : "/usr/share/zoneinfo";
  std::filesystem::path spelling;
  for (std::filesystem::path part : std::filesystem::path(name)) {
    std::error_code error;
    for (std::filesystem::directory_iterator entry(root / spelling, error), end;
         !error && entry != end; entry.increment(error)) {
      const std::filesystem::path listed = entry->path().filename();
      if (absl::EqualsIgnoreCase(listed.string(), part.string())) part = listed;
    }
    spelling /= part;
  }
  return spelling.generic_string();
}

}  // namespace

std::optional<TimeZone> TimeZone::Find(std::string_view name) {
  TimeZone found;
  if (IsZoneName(name) && (absl::LoadTimeZone(std::string(name), &found.zone_) ||
                           absl::LoadTimeZone(ZoneSpelling(name), &found.zone_))) {
    return found;
  }
  return std::nullopt;
}

Instants TimeZone::operator()(std::chrono::local_seconds local) const {
  const absl::TimeZone::TimeInfo info =
      zone_.At(absl::CivilSecond() + local.time_since_epoch().count());
  const auto instant = [](absl::Time time) {
    return std::chrono::sys_seconds(std::chrono::seconds(absl::ToUnixSeconds(time)));
  };
  if (info.kind == absl::TimeZone::TimeInfo::SKIPPED) {
    return {.earliest = instant(info.trans), .latest = instant(info.pre)};
  }
  return {.earliest = instant(info.pre), .latest = instant(info.post)};
}

std::chrono::seconds TimeZone::OffsetAt(std::chrono::sys_seconds instant) const {
  const std::int64_t unix_seconds = instant.time_since_epoch().count();
  const absl::CivilSecond local = absl::ToCivilSecond(absl::FromUnixSeconds(unix_seconds), zone_);
  return std::chrono::seconds(local - absl::CivilSecond() - unix_seconds);
}

TimeZone CheckTimeZone(OptionCheck& check, std::string_view name) {
  const std::optional<TimeZone> zone = TimeZone::Find(name);
  check.Require(zone.has_value(), "time_zone", fmt::format("\"{}\"", name), kAllowedTimeZones);
  return zone.value_or(TimeZone());
}

}  // namespace bellows::internal
