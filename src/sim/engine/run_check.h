// What a simulation refuses to run.

#pragma once

#include <span>

#include "absl/status/status.h"
#include "bellows/sim/job.h"
#include "bellows/sim/simulator.h"

namespace bellows::internal {

// Leaves the pool's own options to the planner.
absl::Status CheckRunOptions(const sim::Options& options);

absl::Status CheckRunLength(sim::Millis end, sim::Millis interval);

absl::Status CheckJobs(std::span<const sim::Job> jobs, sim::Millis interval);

}  // namespace bellows::internal
