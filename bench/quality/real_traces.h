// The workloads of a table of scenarios, such as bench/traces/scenarios.csv.

#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bench/quality/workload.h"

namespace bellows::quality {

// The table may have a further column, set_aside, of yes or no. No trace is read from `folder`
// until its jobs are made.
absl::StatusOr<std::vector<Workload>> RealTraces(const std::string& table_path,
                                                 const std::string& folder);

}  // namespace bellows::quality
