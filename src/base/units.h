// The units of time, and their names in configurations, traces and flags.

#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <string_view>

#include "bellows/model/time.h"

namespace bellows::internal {

struct DurationUnit {
  Duration length;
  // In lower case. The first is the one that is printed.
  std::array<std::string_view, 8> names;
};

// Longest first.
inline constexpr auto kDurationUnits = std::to_array<DurationUnit>({
    {std::chrono::weeks(1), {"w", "week", "weeks"}},
    {std::chrono::days(1), {"d", "day", "days"}},
    {std::chrono::hours(1), {"h", "hr", "hrs", "hour", "hours"}},
    {std::chrono::minutes(1), {"min", "m", "mins", "minute", "minutes"}},
    {std::chrono::seconds(1), {"s", "sec", "secs", "second", "seconds"}},
    {std::chrono::milliseconds(1),
     {"ms", "msec", "milli", "millis", "millisecond", "milliseconds"}},
    {std::chrono::microseconds(1),
     {"us", "\u00B5s", "\u03BCs", "usec", "micro", "micros", "microsecond", "microseconds"}},
    {Duration(1), {"ns", "nano", "nanos", "nanosecond", "nanoseconds"}},
});

constexpr std::optional<Duration> DurationUnitNamed(std::string_view name) {
  for (const DurationUnit& unit : kDurationUnits) {
    for (const std::string_view each : unit.names) {
      if (each == name && !name.empty()) return unit.length;
    }
  }
  return std::nullopt;
}

}  // namespace bellows::internal
