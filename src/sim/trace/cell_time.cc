#include "sim/trace/cell_time.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>

#include "absl/strings/ascii.h"

namespace bellows::internal {
namespace {

class DateScanner {
 public:
  explicit DateScanner(std::string_view text) : rest_(text) {}

  std::optional<CellDate> Date() {
    SkipWeekday();
    CellDate date;
    if (!TakeDay(date)) return std::nullopt;
    Skip(" ,@:Tt_");
    const std::optional<sim::Millis> clock = done() ? sim::Millis() : Clock();
    Skip(" ");
    date.has_zone = !done();
    const std::optional<sim::Millis> offset = done() ? sim::Millis() : Zone();
    if (!clock || *clock > std::chrono::seconds(86'401) || !offset || !done()) return std::nullopt;
    if (date.day_first) *date.day_first += *clock - *offset;
    if (date.month_first) *date.month_first += *clock - *offset;
    return date;
  }

  std::optional<sim::Millis> Clock() {
    const bool compact = DigitsAhead() == 6;
    int hours = Number(1, compact ? 2 : 4);
    const int minutes = compact || Take(":") ? Number(2, 2) : kNone;
    const bool has_seconds = compact || Take(":");
    const int seconds = has_seconds ? Number(2, 2) : 0;
    if (hours < 0 || minutes < 0 || minutes > 59 || seconds < 0 || seconds > 60) return {};
    const sim::Millis fraction = has_seconds ? Fraction() : sim::Millis();
    Skip(" ");
    Take("\u202F");
    if (const bool afternoon = Take("pm"); afternoon || Take("am")) {
      if (hours < 1 || hours > 12) return std::nullopt;
      hours = hours % 12 + (afternoon ? 12 : 0);
    }
    return std::chrono::seconds((hours * 60 + minutes) * 60 + seconds) + fraction;
  }

  bool done() const { return rest_.empty(); }

 private:
  static constexpr int kNone = -1;

  static std::optional<sim::Millis> Midnight(int year, int month, int day) {
    if (year < 1900 || year > 2199 || month < 1 || day < 1) return std::nullopt;
    const auto date = std::chrono::year(year) / month / day;
    if (!date.ok()) return std::nullopt;
    return std::chrono::sys_days(date).time_since_epoch();
  }

  bool TakeDay(CellDate& date) {
    constexpr std::string_view kBetween = "-/., ";
    if (DigitsAhead() == 4 || DigitsAhead() == 8) {
      const int year = Number(4, 4);
      Skip(kBetween);
      const int month = DigitsAhead() > 0 ? Number(1, 2) : MonthName();
      Skip(kBetween);
      date.day_first = date.month_first = Midnight(year, month, Number(1, 2));
      return date.day_first.has_value();
    }
    const bool first_is_name = DigitsAhead() == 0;
    const int first = first_is_name ? MonthName() : Number(1, 2);
    if (!Skip(kBetween)) return false;
    const bool second_is_name = DigitsAhead() == 0;
    const int second = second_is_name ? MonthName() : Number(1, 2);
    if (!Skip(kBetween)) return false;
    const int year = Number(4, 4);
    if (!first_is_name) date.day_first = Midnight(year, second, first);
    if (!second_is_name) date.month_first = Midnight(year, first, second);
    if (first_is_name) date.day_first = date.month_first;
    if (second_is_name) date.month_first = date.day_first;
    return date.day_first || date.month_first;
  }

  int MonthName() {
    static constexpr std::array<std::string_view, 12> kMonths = {
        "january", "february", "march",     "april",   "may",      "june",
        "july",    "august",   "september", "october", "november", "december"};
    int month = 0;
    for (const std::string_view name : kMonths) {
      ++month;
      if (Take(name) || Take(name.substr(0, 4)) || Take(name.substr(0, 3))) return month;
    }
    return kNone;
  }

  void SkipWeekday() {
    if (DigitsAhead() > 0) return;
    for (const std::string_view name :
         {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}) {
      if (Take(name) || Take(name.substr(0, 3))) Skip(", ");
    }
  }

  sim::Millis Fraction() {
    if (!Take(".") && !Take(",")) return {};
    int tenths_of_millis = 0;
    for (int i = 0; i < 4; ++i)
      tenths_of_millis = tenths_of_millis * 10 + std::max(Number(1, 1), 0);
    rest_.remove_prefix(DigitsAhead());
    return sim::Millis((tenths_of_millis + 5) / 10);
  }

  // Of the zones' names, only those that mean the same everywhere.
  std::optional<sim::Millis> Zone() {
    if ((Take("z") || Take("utc") || Take("gmt")) && done()) return sim::Millis();
    const bool west = Take("-");
    if (!west && !Take("+")) return std::nullopt;
    const int hours = Number(1, 2);
    const int minutes = Take(":") || DigitsAhead() > 0 ? Number(2, 2) : 0;
    if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59) return std::nullopt;
    // A name after the offset, as Go prints it, adds nothing.
    if (Take(" ") && rest_.size() <= 5) rest_ = {};
    return std::chrono::minutes((hours * 60 + minutes) * (west ? -1 : 1));
  }

  std::size_t DigitsAhead() const {
    std::size_t count = 0;
    while (count < rest_.size() && rest_[count] >= '0' && rest_[count] <= '9') ++count;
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

  // `word` is in lower case, and matches any.
  bool Take(std::string_view word) {
    if (rest_.size() < word.size()) return false;
    for (std::size_t i = 0; i < word.size(); ++i) {
      if (absl::ascii_tolower(static_cast<unsigned char>(rest_[i])) != word[i]) return false;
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

std::optional<CellDate> ParseCellDate(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  return DateScanner(text).Date();
}

std::optional<sim::Millis> ParseCellClock(std::string_view text) {
  DateScanner scanner(text);
  const std::optional<sim::Millis> clock = scanner.Clock();
  return scanner.done() ? clock : std::nullopt;
}

}  // namespace bellows::internal
