// Dates and clock times as people and programs write them, in any letter case. absl::ParseTime
// needs the format beforehand, and is too slow to try several on ten million rows.

#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace bellows::internal {

// The two readings differ only for a date such as 01/02/2024; for 31/01/2024 the second is unset.
template <typename T>
struct DateReadings {
  // Unset if the order of day and month is in doubt.
  std::optional<T> certain() const {
    if (day_first && month_first && day_first != month_first) return std::nullopt;
    return day_first ? day_first : month_first;
  }

  std::optional<T> day_first{};
  std::optional<T> month_first{};
};

// Since the Unix epoch.
struct DateTime : DateReadings<std::chrono::milliseconds> {
  bool has_zone = false;
};

// "2024-01-31", "20240131", "31.01.2024", "1/31/2024" or "31 Jan 2024", if it can mean only one
// day.
std::optional<std::chrono::year_month_day> ParseDate(std::string_view text);

// "13:05", "1:05:30.25", "1:05 PM" or "1pm", as the time since midnight. The hours may pass 24.
std::optional<std::chrono::milliseconds> ParseClock(std::string_view text);

// A date in the years 1900 to 2199, and optionally a clock time and a zone, which is otherwise UTC:
// "2024-01-31T12:00:00.5+01:00", "1/31/2024 1:05 PM", "[31/Jan/2024:12:00:00 -0700]".
std::optional<DateTime> ParseDateTime(std::string_view text);

// Its English name, or three letters or more of it.
std::optional<std::chrono::weekday> ParseWeekday(std::string_view text);

// "2024-01-31", "06:30" or "06:30:15", and "mon".
std::string DateText(std::chrono::year_month_day date);
std::string ClockText(std::chrono::seconds since_midnight);
std::string_view WeekdayText(std::chrono::weekday day);

}  // namespace bellows::internal
