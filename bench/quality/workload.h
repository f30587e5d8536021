// Load to judge a strategy on, with its pool and objective.

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bellows/sim/job.h"
#include "bellows/sim/simulator.h"

namespace bellows::quality {

struct Workload {
  std::string name{};
  // Not to be looked at while choosing a strategy's constants.
  bool set_aside = false;
  sim::Options options{};
  // The same jobs on every call. They are made on demand, since there may be millions.
  std::function<absl::StatusOr<std::vector<sim::Job>>()> make_jobs{};
};

}  // namespace bellows::quality
