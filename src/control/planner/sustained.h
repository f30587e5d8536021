// How high a count has stayed, without a break, for a given time.

#pragma once

#include <algorithm>
#include <cstdint>

#include "bellows/model/time.h"
#include "bellows/strategy/archive.h"

namespace bellows::internal {

// A fall counts at once, and a rise once it has lasted. One rise is timed at a time, so a second
// that comes meanwhile may take twice the wait.
class Sustained {
 public:
  // `proven` is as much of `count` as needs no waiting for.
  std::int64_t Note(std::int64_t count, Duration wait, Time now, std::int64_t proven = 0) {
    held_ = std::min(std::max(held_, proven), count);
    rising_to_ = std::min(rising_to_, count);
    if (rising_to_ <= held_) Restart(count, now);
    if (Elapsed(since_, now) >= wait) {
      held_ = rising_to_;
      Restart(count, now);
    }
    return held_;
  }

  // The rise that is being timed was not watched throughout.
  void Interrupt() { rising_to_ = 0; }

  void Persist(Archive& archive) {
    archive(held_, rising_to_, since_);
    archive.Require(held_ >= 0 && rising_to_ >= 0, "a count is negative");
  }

 private:
  void Restart(std::int64_t count, Time now) {
    rising_to_ = count;
    since_ = now;
  }

  std::int64_t held_ = 0;
  std::int64_t rising_to_ = 0;
  Time since_{};
};

}  // namespace bellows::internal
