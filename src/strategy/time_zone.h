// Named time zones for rules/time_window.h, and the checks that all users of windows share.

#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "absl/time/time.h"
#include "bellows/rules/time_window.h"
#include "strategy/option_check.h"

namespace bellows::internal {

inline constexpr std::string_view kAllowedTimeZones =
    "a name from the system's time zone database, such as Asia/Shanghai or UTC";

class TimeZone {
 public:
  // UTC.
  TimeZone() = default;

  // Takes a name in any letter case.
  static std::optional<TimeZone> Find(std::string_view name);

  std::string name() const { return zone_.name(); }

  Instants operator()(std::chrono::local_seconds local) const;
  // How far the zone's clocks are ahead of UTC at that instant.
  std::chrono::seconds OffsetAt(std::chrono::sys_seconds instant) const;

 private:
  absl::TimeZone zone_;
};

// "2026-12-24..2026-12-26".
std::string DateRangeText(const DateRange& range);

// Finds the zone, or notes that there is none and gives UTC.
TimeZone CheckTimeZone(OptionCheck& check, std::string_view name);

void CheckTimeWindow(OptionCheck& check, const std::string& field, const TimeWindow& window);

}  // namespace bellows::internal
