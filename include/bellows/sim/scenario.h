// A scenario is a trace with the pool and the objective to replay it on. A table holds one a row,
// in the columns name, file, arrival_scale, service, slots, boot_s, interval_s, wait_s,
// late_percent, min, max, warmup_s and rng_state:
//
//   shop,shop.csv,1/1,product3:60,4,120,5,10,1,1,200,86400,1
//
// `service` is "trace:F", the trace's own durations times F, or "productN:M", a ServiceLaw of N
// factors and a mean of M seconds. rng_state seeds both the jobs and the launches.
//
// The columns pool_kind (count or instances), load_detail (full, gauges or queue), metric_lag_s,
// boot_spread_percent and failed_launch_percent may be absent or empty. A pool of instances gets a
// boot_timeout of at least twice its boot time. Threads: calls share nothing.

#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "bellows/sim/simulator.h"
#include "bellows/sim/trace.h"

namespace bellows::sim {

inline constexpr std::size_t kMaxScenarios = 10'000;

struct Scenario {
  std::string name{};
  // For LoadTrace(). The path is as the table has it, relative to the folder of the traces.
  std::string file{};
  TraceOptions trace{};
  // For Simulate().
  Options options{};
};

// The columns may be in any order. `source` names the table in messages.
absl::StatusOr<std::vector<Scenario>> ReadScenarios(std::istream& table, std::string_view source);

absl::StatusOr<std::vector<Scenario>> LoadScenarios(const std::string& path);

}  // namespace bellows::sim
