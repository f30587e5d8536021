// Any bytes are either refused, or give scenarios with sound pool options.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>

#include "bellows/sim/scenario.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::istringstream table(std::string(data, data + size));
  const auto scenarios = bellows::sim::ReadScenarios(table, "fuzz");
  if (!scenarios.ok()) return 0;
  for (const bellows::sim::Scenario& scenario : *scenarios) {
    const bellows::PoolOptions& pool = scenario.options.pool;
    const double late_share = scenario.options.objective.late_share;
    if (pool.min_instances > pool.max_instances || pool.slots_per_instance < 1 ||
        pool.interval <= bellows::Duration::zero() || late_share < 0 || late_share > 1) {
      std::abort();
    }
  }
  return 0;
}
