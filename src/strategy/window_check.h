// What the users of rules/time_window.h share: the check of a window, and its dates as text.

#pragma once

#include <string>

#include "base/option_check.h"
#include "bellows/rules/time_window.h"

namespace bellows::internal {

// "2026-12-24..2026-12-26".
std::string DateRangeText(const DateRange& range);

void CheckTimeWindow(OptionCheck& check, const std::string& field, const TimeWindow& window);

}  // namespace bellows::internal
