// Rounds in a row in which something held, for options that are a number of rounds.

#pragma once

#include <cstdint>

#include "bellows/model/count.h"
#include "bellows/model/time.h"

namespace bellows::internal {

// Whether `elapsed` makes that many intervals. A round may come a fiftieth of one early.
inline bool SpansIntervals(Duration elapsed, std::int64_t intervals, Duration interval) {
  return Seconds(elapsed) >= Seconds(interval) * (static_cast<double>(intervals) - 0.02);
}

struct Streak {
  void Note(bool holds, Time now) {
    if (rounds == 0) since = now;
    rounds = holds ? AddCounts(rounds, 1) : 0;
  }

  // It must also have taken as long as that many usual rounds, so that extra ones hasten nothing.
  bool Reaches(std::int64_t wanted, Duration interval, Time now) const {
    return rounds >= wanted && SpansIntervals(Elapsed(since, now), wanted - 1, interval);
  }

  std::int64_t rounds = 0;
  Time since = Time::min();
};

}  // namespace bellows::internal
