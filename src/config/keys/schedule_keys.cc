#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>
#include <string>

#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "base/time_zone.h"
#include "bellows/strategy/schedule.h"
#include "config/keys/built_in.h"
#include "strategy/refusal.h"
#include "strategy/window_check.h"

namespace bellows::internal {
namespace {

constexpr std::array<std::string_view, 7> kDayNames = {
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

// Lower case, with '~' for each way to write "from ... to" other than a hyphen.
std::string WithRangeMarks(std::string_view text) {
  return absl::StrReplaceAll(LowerAscii(text),
                             {{"..", "~"}, {" to ", "~"}, {"\u2013", "~"}, {"\u2014", "~"}});
}

// The two ends of "a-b" or "a~b", or twice the whole if it is no range.
std::pair<std::string_view, std::string_view> RangeEnds(std::string_view text,
                                                        std::string_view marks) {
  const std::size_t mark = text.find_first_of(marks);
  if (mark == std::string_view::npos) return {text, text};
  return {TrimSpace(text.substr(0, mark)), TrimSpace(text.substr(mark + 1))};
}

// Monday is zero.
std::optional<unsigned> DayNumber(std::string_view name) {
  for (unsigned day = 0; day < kDayNames.size(); ++day) {
    if (name.size() >= 3 && kDayNames[day].starts_with(name)) return day;
  }
  return std::nullopt;
}

absl::StatusOr<std::string> ParseDays(std::string_view text,
                                      std::vector<std::chrono::weekday>& days) {
  const std::string list = absl::StrReplaceAll(WithRangeMarks(text), {{"daily", "mon-sun"},
                                                                      {"weekdays", "mon-fri"},
                                                                      {"weekends", "sat-sun"},
                                                                      {"weekend", "sat-sun"}});
  std::array<bool, 8> chosen{};
  for (const std::string_view item : SplitList(list)) {
    const auto [from, to] = RangeEnds(item, "-~");
    const std::optional<unsigned> first = DayNumber(from);
    const std::optional<unsigned> last = DayNumber(to);
    if (!first || !last) return absl::InvalidArgumentError("");
    for (unsigned day = *first; day != *last; day = (day + 1) % 7) chosen[day] = true;
    chosen[*last] = true;
  }
  days.clear();
  std::string spelling;
  for (unsigned day = 0; day < 7; ++day) {
    if (!chosen[day]) continue;
    days.emplace_back(day + 1);
    const bool continues = day > 0 && chosen[day - 1];
    if (continues && chosen[day + 1]) continue;
    spelling += continues ? "-" : spelling.empty() ? "" : ", ";
    spelling += kDayNames[day].substr(0, 3);
  }
  if (days.empty()) return absl::InvalidArgumentError("");
  return spelling;
}

// Takes a number of `fewest` to `most` digits off `text`; negative if there is none.
int TakeField(std::string_view& text, std::size_t fewest, std::size_t most) {
  const std::string_view digits = TakeDigits(text);
  if (digits.size() < fewest || digits.size() > most) return -1;
  return static_cast<int>(ParseWhole(digits).value_or(-1));
}

bool TakeMark(std::string_view& text, char mark) {
  const bool found = text.starts_with(mark);
  if (found) text.remove_prefix(1);
  return found;
}

// "22:00", "6:30:15", "24:00" or "10pm". A bare "5" could be either half of the day.
std::optional<std::chrono::seconds> TimeOfDay(std::string_view text) {
  int hour = TakeField(text, 1, 2);
  const bool has_minute = TakeMark(text, ':');
  const int minute = has_minute ? TakeField(text, 2, 2) : 0;
  const int second = TakeMark(text, ':') ? TakeField(text, 2, 2) : 0;
  text = TrimSpace(text);
  if ((text == "am" || text == "pm") && hour >= 1 && hour <= 12) {
    hour = hour % 12 + (text == "pm" ? 12 : 0);
  } else if (!text.empty() || !has_minute) {
    return std::nullopt;
  }
  if (hour < 0 || minute < 0 || minute > 59 || second < 0 || second > 59) return std::nullopt;
  return std::chrono::seconds((hour * 60 + minute) * 60 + second);
}

std::string TimeOfDayText(std::chrono::seconds time) {
  const std::int64_t seconds = time.count();
  const std::string text = fmt::format("{:02}:{:02}", seconds / 3600, seconds / 60 % 60);
  return seconds % 60 == 0 ? text : fmt::format("{}:{:02}", text, seconds % 60);
}

absl::StatusOr<std::string> ParseHours(std::string_view text, TimeWindow& window) {
  const std::string range = WithRangeMarks(text);
  const auto [from, to] = RangeEnds(range, "-~");
  const std::optional<std::chrono::seconds> start = TimeOfDay(from);
  const std::optional<std::chrono::seconds> end = TimeOfDay(to);
  constexpr std::chrono::days kDay(1);
  if (from == range || !start || !end || *start >= kDay || *end > kDay) {
    return absl::InvalidArgumentError("");
  }
  window.start = *start;
  window.end = *end;
  return TimeOfDayText(*start) + "-" + TimeOfDayText(*end);
}

// The year comes first, since 01/02/2026 could be either of two days.
std::optional<std::chrono::year_month_day> DateFromText(std::string_view text) {
  const int year = TakeField(text, 4, 4);
  const char mark = text.starts_with('/') ? '/' : '-';
  const int month = TakeMark(text, mark) ? TakeField(text, 1, 2) : -1;
  const int day = TakeMark(text, mark) ? TakeField(text, 1, 2) : -1;
  if (year < 0 || month < 0 || day < 0 || !text.empty()) return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  return date.ok() ? std::optional(date) : std::nullopt;
}

absl::StatusOr<std::string> ParseDates(std::string_view text, std::vector<DateRange>& dates) {
  const std::string list = absl::StrReplaceAll(WithRangeMarks(text), {{" - ", "~"}});
  dates.clear();
  if (list == "none") return "none";
  std::string spelling;
  for (const std::string_view item : SplitList(list)) {
    const auto [from, to] = RangeEnds(item, "~");
    const std::optional<std::chrono::year_month_day> first = DateFromText(from);
    const std::optional<std::chrono::year_month_day> last = DateFromText(to);
    if (!first || !last || *last < *first) return absl::InvalidArgumentError("");
    dates.push_back({.first = *first, .last = last == first ? std::nullopt : last});
    spelling += (spelling.empty() ? "" : ", ") + DateRangeText(dates.back());
  }
  if (dates.empty()) return absl::InvalidArgumentError("");
  return spelling;
}

ScheduleWindow DeclareWindow(std::string_view name, Keys& keys) {
  constexpr std::string_view kDates =
      "dates that exist, year first, such as 2026-10-01, 2026-12-24..2026-12-26; or none";
  ScheduleWindow window{.name = std::string(name)};
  TimeWindow& when = window.when;
  keys.Declare("instances", window.instances, "The size while the window is open.", kPoolSizeRange);
  keys.Require("instances");
  keys.DeclareParsed("days", "mon-sun", "The days on which it opens.",
                     "days and ranges of days, such as mon-fri or sat, sun",
                     [&](std::string_view text) { return ParseDays(text, when.days); });
  keys.DeclareParsed("hours", "00:00-24:00",
                     "When it opens and closes. An end not after the start is on the next day.",
                     "a range of times, such as 22:00-06:00",
                     [&](std::string_view text) { return ParseHours(text, when); });
  keys.DeclareParsed("dates", "none", "If set, it opens only on these dates.", kDates,
                     [&](std::string_view text) { return ParseDates(text, when.dates); });
  keys.DeclareParsed("except_dates", "none", "It does not open on these dates.", kDates,
                     [&](std::string_view text) { return ParseDates(text, when.except_dates); });
  return window;
}

}  // namespace

void DeclareTimeZone(Keys& keys, std::string& name, Keys::Help help) {
  keys.DeclareParsed("time_zone", std::string(name), help, kAllowedTimeZones,
                     [&](std::string_view text) -> absl::StatusOr<std::string> {
                       const std::optional<TimeZone> zone = TimeZone::Find(text);
                       if (!zone) return absl::InvalidArgumentError("");
                       return name = zone->name();
                     });
}

StrategyPtr DeclareSchedule(Keys& keys) {
  ScheduleOptions options;
  DeclareTimeZone(keys, options.time_zone, "The zone of all days, hours and dates.");
  keys.Declare("otherwise_instances", options.otherwise_instances,
               "The size while no window is open; none is no opinion.", kPoolSizeRange);
  keys.Declare("lead_time", options.lead_time, "Grows this much ahead of time.",
               {.most = kMaxLookAhead});
  keys.DeclareGroups("window", [&](std::string_view name, Keys& window) {
    options.windows.push_back(DeclareWindow(name, window));
  });
  if (options.windows.empty()) {
    return Refused(absl::InvalidArgumentError(
        "there is no window, but must be one, such as window.nights.instances = 10"));
  }
  return Schedule(options);
}

}  // namespace bellows::internal
