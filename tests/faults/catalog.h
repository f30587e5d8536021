// The strategies under test, each with the sizes at which it may come to rest.

#pragma once

#include <cmath>
#include <span>
#include <string_view>

#include "bellows/strategy/strategy.h"

namespace bellows::faults {

struct Contender {
  bool reads_clock() const { return name.find("schedule") != std::string_view::npos; }
  // The largest size at which it may rest, if steady work fills `filled` instances.
  int MostInstances(int filled) const {
    return static_cast<int>(std::ceil(filled * factor)) + extra_instances;
  }

  std::string_view name;
  StrategyPtr (*make)();
  // Otherwise it reads only the wall clock.
  bool reads_pool = true;
  // If steady work fills n instances, it rests between n x least_share and
  // n x factor + extra_instances.
  double factor = 1;
  int extra_instances = 0;
  double least_share = 1;
  // How long it must leave the pool alone. Longer than any timeout or window in use, so that a pool
  // that is only waiting does not pass.
  Duration rest = std::chrono::minutes(6);
  // From the end of the faults to the end of that rest. Most of it is for the longest job to end.
  Duration settles_within = std::chrono::minutes(75);
  // How long it means to let jobs wait.
  Duration allowed_wait{};
  // It launches for a sudden rise as if that would go on for this long.
  Duration looks_ahead{};
  // It may launch for the rises that the storm had at the same time of the hour.
  bool learns_rhythms = false;
};

std::span<const Contender> Contenders();

}  // namespace bellows::faults
