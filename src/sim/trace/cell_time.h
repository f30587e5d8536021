// Dates and clock times in a table's cells. absl::ParseTime needs the format beforehand, and is
// too slow to try several on ten million rows.

#pragma once

#include <optional>
#include <string_view>

#include "bellows/sim/job.h"

namespace bellows::internal {

// Since the Unix epoch. The two readings differ only for a date such as 01/02/2024; for 31/01/2024
// the second is unset.
struct CellDate {
  std::optional<sim::Millis> day_first{};
  std::optional<sim::Millis> month_first{};
  bool has_zone = false;
};

// "2024-01-31T12:00:00.5+01:00", "20240131T120000Z", "1/31/2024 1:05 PM", "31 Jan 2024 12:00",
// "31/Jan/2024:12:00:00 -0700", in the years 1900 to 2199.
std::optional<CellDate> ParseCellDate(std::string_view text);

// "13:05", "1:05:30.25" or "1:05 PM", as the time since midnight. The hours may pass 24.
std::optional<sim::Millis> ParseCellClock(std::string_view text);

}  // namespace bellows::internal
