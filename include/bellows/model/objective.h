// How a strategy that works to an objective, such as `adaptive`, stands against it. What it cannot
// tell is unset. Threads: plain values.

#pragma once

#include <optional>

namespace bellows {

struct ObjectiveStatus {
  // The most slots that it expects jobs to need before a launch made now is ready.
  std::optional<double> forecast_slots{};
  // The share of jobs that were late, from 0 to 1.
  std::optional<double> late_share{};
  // 1 - late jobs / allowed late jobs: 1 if none was late, and below 0 if the objective is missed.
  std::optional<double> budget_left{};
  // It cannot meet the objective unless someone acts. Unlike the reason, this is also seen while
  // another strategy sets the size.
  bool out_of_reach = false;

  bool operator==(const ObjectiveStatus&) const = default;
};

}  // namespace bellows
