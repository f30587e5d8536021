// Named time zones, from the system's database.

#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "absl/time/time.h"
#include "base/option_check.h"

namespace bellows::internal {

inline constexpr std::string_view kAllowedTimeZones =
    "a name from the system's time zone database, such as Asia/Shanghai or UTC";

// The instants that a local time may stand for. They differ only around a clock change.
struct Instants {
  std::chrono::sys_seconds earliest{};
  std::chrono::sys_seconds latest{};
};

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

// Finds the zone, or notes that there is none and gives UTC.
TimeZone CheckTimeZone(OptionCheck& check, std::string_view name);

}  // namespace bellows::internal
