// How long to wait before trying again: step x min(attempt, max_steps).
// Threads: pure functions.

#pragma once

#include <algorithm>
#include <chrono>

#include "bellows/model/time.h"

namespace bellows {

struct BackoffOptions {
  // Longer spares a struggling provider, but notices its recovery later.
  Duration step = std::chrono::seconds(15);
  int max_steps = 8;
};

constexpr Duration BackoffDelay(const BackoffOptions& options, int attempt) {
  const int steps = std::min(attempt, options.max_steps);
  if (steps <= 0 || options.step <= Duration::zero()) return Duration::zero();
  return options.step > Duration::max() / steps ? Duration::max() : options.step * steps;
}

}  // namespace bellows
