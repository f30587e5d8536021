// Sizes a pool by the time of day and week:
//
//   size(t)  = the largest `instances` of the windows open at t, or else `otherwise_instances`
//   proposal = the largest size(t) from now to now + lead_time
//
// Alone it sets the size; under Max() with another strategy it is a floor. It remembers nothing, so
// a restart changes nothing. rules/time_window.h says what happens when clocks change.
//
// Needs Now::wall, and for a zone other than UTC the system's time zone database.
// Threads: see strategy.h.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bellows/model/time.h"
#include "bellows/rules/time_window.h"
#include "bellows/strategy/strategy.h"

namespace bellows {

struct ScheduleWindow {
  // Appears in explanations.
  std::string name{};
  TimeWindow when{};
  int instances = 1;
};

struct ScheduleOptions {
  // An IANA name, such as "Asia/Shanghai".
  std::string time_zone = "UTC";
  std::vector<ScheduleWindow> windows{};
  // The size while no window is open. Unset: no opinion.
  std::optional<int> otherwise_instances = 0;
  // Grows this much ahead of time, at most a week. Set it to the time that a boot takes.
  Duration lead_time{};
};

StrategyPtr Schedule(const ScheduleOptions& options);

}  // namespace bellows
