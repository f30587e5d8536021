// The simulator's unit of work. Its clock counts whole milliseconds from the start of the trace,
// so that equal inputs give equal integers everywhere. Threads: plain values.

#pragma once

#include <chrono>
#include <cstdint>

namespace bellows::sim {

using Millis = std::chrono::milliseconds;

// The most jobs in one trace, and the longest time that one run may cover.
inline constexpr std::int64_t kMaxJobs = 100'000'000;
inline constexpr Millis kMaxSpan = std::chrono::days(3660);

// Holds one slot for its whole duration, unless a drain_timeout cuts it, and is never moved.
struct Job {
  Millis arrival{};
  // At least 1 ms.
  Millis duration{1};

  bool operator==(const Job&) const = default;
};

}  // namespace bellows::sim
