#include "base/civil_time.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/text.h"

namespace bellows::internal {
namespace {

constexpr std::array<std::string_view, 7> kWeekdayNames = {
    "sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"};
constexpr std::array<std::string_view, 12> kMonthNames = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};

// Each method takes what it reads off the text.
class DateScanner {
 public:
  using Days = DateReadings<std::chrono::year_month_day>;
  using Millis = std::chrono::milliseconds;

  explicit DateScanner(std::string_view text) : rest_(text) {}

  // Neither reading is set if there is no date.
  Days Date() {
    constexpr std::string_view kBetween = "-/., ";
    if (DigitsAhead() == 4 || DigitsAhead() == 8) {
      const int year = Number(4, 4);
      const bool separated = Skip(kBetween);
      const int month = DigitsAhead() > 0 ? Number(1, 2) : Name(kMonthNames);
      // "2026-032" counts the days of the year, and "2026-1224" is nothing.
      if (Skip(kBetween) != separated) return {};
      const auto day = Day(year, month, Number(1, 2));
      return {day, day};
    }
    const bool first_is_name = DigitsAhead() == 0;
    const int first = first_is_name ? Name(kMonthNames) : Number(1, 2);
    if (!Skip(kBetween)) return {};
    const bool second_is_name = DigitsAhead() == 0;
    const int second = second_is_name ? Name(kMonthNames) : Number(1, 2);
    if (!Skip(kBetween) || (first_is_name && second_is_name)) return {};
    const int year = Number(4, 4);
    Days days = {.day_first = Day(year, second, first), .month_first = Day(year, first, second)};
    if (first_is_name) days.day_first = days.month_first;
    if (second_is_name) days.month_first = days.day_first;
    return days;
  }

  std::optional<Millis> Clock() {
    const bool compact = DigitsAhead() == 6;
    int hours = Number(1, compact ? 2 : 4);
    const bool has_minutes = compact || Take(":");
    const int minutes = has_minutes ? Number(2, 2) : 0;
    const bool has_seconds = compact || Take(":");
    const int seconds = has_seconds ? Number(2, 2) : 0;
    if (hours < 0 || minutes < 0 || minutes > 59 || seconds < 0 || seconds > 60) return {};
    const Millis fraction = has_seconds ? Fraction() : Millis();
    rest_ = TrimSpace(rest_);
    if (const bool afternoon = Take("pm"); afternoon || Take("am")) {
      if (hours < 1 || hours > 12) return std::nullopt;
      hours = hours % 12 + (afternoon ? 12 : 0);
    } else if (!has_minutes) {
      return std::nullopt;  // A bare "5" could be in either half of the day.
    }
    return std::chrono::seconds((hours * 60 + minutes) * 60 + seconds) + fraction;
  }

  std::optional<DateTime> DateAndTime() {
    if (DigitsAhead() == 0 && Name(kWeekdayNames) != kNone) Skip(", ");
    const Days days = Date();
    Skip(" ,@:Tt_");
    const std::optional<Millis> clock = done() ? Millis() : Clock();
    Skip(" ");
    const bool has_zone = !done();
    const std::optional<Millis> offset = has_zone ? Zone() : Millis();
    if (!clock || *clock > std::chrono::seconds(86'401) || !offset || !done()) return std::nullopt;
    const auto on = [&](std::optional<std::chrono::year_month_day> day) -> std::optional<Millis> {
      using std::chrono::year;
      if (!day || day->year() < year(1900) || day->year() > year(2199)) return std::nullopt;
      return std::chrono::sys_days(*day).time_since_epoch() + *clock - *offset;
    };
    const DateTime time = {{on(days.day_first), on(days.month_first)}, has_zone};
    return time.day_first || time.month_first ? std::optional(time) : std::nullopt;
  }

  // Which of `names` is next, whole or by its first three letters or more, counting from one.
  int Name(std::span<const std::string_view> names) {
    std::size_t letters = 0;
    while (letters < rest_.size() &&
           absl::ascii_isalpha(static_cast<unsigned char>(rest_[letters])))
      ++letters;
    for (std::size_t i = 0; i < names.size() && letters >= 3; ++i) {
      if (Take(names[i].substr(0, letters))) return static_cast<int>(i) + 1;
    }
    return kNone;
  }

  bool done() const { return rest_.empty(); }

 private:
  static constexpr int kNone = -1;

  static std::optional<std::chrono::year_month_day> Day(int year, int month, int day) {
    if (year < 0 || month < 1 || day < 1) return std::nullopt;
    const auto date = std::chrono::year(year) / month / day;
    return date.ok() ? std::optional(date) : std::nullopt;
  }

  Millis Fraction() {
    if (!Take(".") && !Take(",")) return {};
    int tenths_of_millis = 0;
    for (int i = 0; i < 4; ++i)
      tenths_of_millis = tenths_of_millis * 10 + std::max(Number(1, 1), 0);
    rest_.remove_prefix(DigitsAhead());
    return Millis((tenths_of_millis + 5) / 10);
  }

  // Of the zones' names, only those that mean the same everywhere.
  std::optional<Millis> Zone() {
    if ((Take("z") || Take("utc") || Take("gmt")) && done()) return Millis();
    const bool west = Take("-");
    if (!west && !Take("+")) return std::nullopt;
    const int hours = Number(1, 2);
    const int minutes = Take(":") || DigitsAhead() > 0 ? Number(2, 2) : 0;
    if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59) return std::nullopt;
    // A name after the offset, as Go prints it, adds nothing. "PM" would.
    if (Take(" ") && rest_.size() >= 3 && rest_.size() <= 5) rest_ = {};
    return std::chrono::minutes((hours * 60 + minutes) * (west ? -1 : 1));
  }

  std::size_t DigitsAhead() const {
    std::size_t count = 0;
    while (count < rest_.size() && IsAsciiDigit(rest_[count])) ++count;
    return count;
  }

  int Number(std::size_t least_digits, std::size_t most_digits) {
    const std::size_t count = std::min(DigitsAhead(), most_digits);
    if (count < least_digits) return kNone;
    int value = 0;
    for (const char digit : rest_.substr(0, count)) value = value * 10 + (digit - '0');
    rest_.remove_prefix(count);
    return value;
  }

  bool Take(std::string_view word) {
    if (!absl::StartsWithIgnoreCase({rest_.data(), rest_.size()}, {word.data(), word.size()})) {
      return false;
    }
    rest_.remove_prefix(word.size());
    return true;
  }

  bool Skip(std::string_view any_of) {
    const std::size_t count = std::min(rest_.find_first_not_of(any_of), rest_.size());
    rest_.remove_prefix(count);
    return count > 0;
  }

  std::string_view rest_;
};

}  // namespace

std::optional<std::chrono::year_month_day> ParseDate(std::string_view text) {
  DateScanner scanner(text);
  const DateScanner::Days days = scanner.Date();
  return scanner.done() ? days.certain() : std::nullopt;
}

std::optional<std::chrono::milliseconds> ParseClock(std::string_view text) {
  DateScanner scanner(text);
  const std::optional<std::chrono::milliseconds> clock = scanner.Clock();
  return scanner.done() ? clock : std::nullopt;
}

std::optional<DateTime> ParseDateTime(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  return DateScanner(text).DateAndTime();
}

std::optional<std::chrono::weekday> ParseWeekday(std::string_view text) {
  DateScanner scanner(text);
  const int number = scanner.Name(kWeekdayNames);
  if (number < 1 || !scanner.done()) return std::nullopt;
  return std::chrono::weekday(static_cast<unsigned>(number - 1));
}

std::string DateText(std::chrono::year_month_day date) {
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

std::string ClockText(std::chrono::seconds since_midnight) {
  const std::int64_t seconds = since_midnight.count();
  const std::string text = fmt::format("{:02}:{:02}", seconds / 3600, seconds / 60 % 60);
  return seconds % 60 == 0 ? text : fmt::format("{}:{:02}", text, seconds % 60);
}

std::string_view WeekdayText(std::chrono::weekday day) {
  return kWeekdayNames[day.c_encoding()].substr(0, 3);
}

}  // namespace bellows::internal
