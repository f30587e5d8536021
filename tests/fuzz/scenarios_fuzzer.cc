// Any bytes are either refused, or give scenarios whose options the simulator accepts.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>

#include "bellows/sim/scenario.h"
#include "bellows/sim/simulator.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::istringstream table(std::string(data, data + size));
  const auto scenarios = bellows::sim::ReadScenarios(table, "fuzz");
  if (!scenarios.ok()) return 0;
  for (const bellows::sim::Scenario& scenario : *scenarios) {
    if (!bellows::sim::Simulate({}, bellows::Fixed(0), scenario.options).ok()) std::abort();
  }
  return 0;
}
