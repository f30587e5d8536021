// Time as bellows sees it: always an argument, in std::chrono types. "Never" is std::nullopt.
//
// chrono arithmetic overflows silently, so timers use Elapsed() and After(), which saturate.
// Threads: plain values and pure functions.

#pragma once

#include <chrono>
#include <optional>

namespace bellows {

using Duration = std::chrono::nanoseconds;
using Seconds = std::chrono::duration<double>;
using Time = std::chrono::time_point<std::chrono::steady_clock, Duration>;
using WallTime = std::chrono::time_point<std::chrono::system_clock, Duration>;

struct Now {
  // Drives every timer.
  Time steady{};
  // Needed only by schedules, and to measure the downtime after a restore.
  std::optional<WallTime> wall{};
};

// The time from `since` to `now`; zero if the clock stepped back.
template <typename Clock>
constexpr Duration Elapsed(std::chrono::time_point<Clock, Duration> since,
                           std::chrono::time_point<Clock, Duration> now) {
  if (now <= since) return Duration::zero();
  const Duration start = since.time_since_epoch();
  if (start < Duration::zero() && now.time_since_epoch() > Duration::max() + start) {
    return Duration::max();
  }
  return now - since;
}

// `delay` after `start`, or the end of time if that comes first. A negative delay counts as zero.
constexpr Time After(Time start, Duration delay) {
  if (delay <= Duration::zero()) return start;
  return start > Time::max() - delay ? Time::max() : start + delay;
}

namespace internal {

// When something of this age was measured. A negative age counts as zero.
constexpr Time MeasuredAt(Time now, Duration age) {
  if (age <= Duration::zero()) return now;
  return now < Time::min() + age ? Time::min() : now - age;
}

}  // namespace internal
}  // namespace bellows
