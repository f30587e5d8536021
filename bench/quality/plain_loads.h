// Plain made-up loads, on which any sound strategy should do well: flat, a step up, a step down, a
// pause, a ramp, bursts, and daily, hourly, nightly and office rhythms.
//
// Each meets a random pool: 2 to 300 instances of 1 to 16 slots, boots of 20 s to 5 min, and jobs
// from a thirtieth of a boot to thirty boots long. Arrivals are a Poisson process. Nothing comes
// from <random>, so a seed gives the same loads with any standard library.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "bellows/sim/simulator.h"
#include "bench/quality/workload.h"

namespace bellows::quality {

struct PlainOptions {
  std::uint64_t seed = 1;
  int pools_per_shape = 6;
  // A pool is drawn again until its load is within these. Jobs are counted as if the load stayed at
  // its ordinary level; the shapes average 0.8 to 1.2 times that.
  std::int64_t least_jobs = 10'000;
  std::int64_t most_jobs = 1'500'000;
  // The office's three weeks take at least 120,960.
  std::int64_t most_rounds = sim::kMaxRounds;
};

// They are named flat_0, flat_1 and so on. Fails if no pool for some shape is within the limits.
absl::StatusOr<std::vector<Workload>> PlainLoads(const PlainOptions& options = {});

}  // namespace bellows::quality
