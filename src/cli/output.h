// Scores as text for people, and as JSON for programs.

#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "bellows/sim/score.h"
#include "bellows/sim/simulator.h"
#include "cli/workload.h"

namespace bellows::cli {

struct Outcome {
  // The scenario or trace.
  std::string name{};
  std::string strategy{};
  sim::Score score{};
};

// One line.
std::string JsonLine(const Outcome& outcome);

// What was simulated, in two lines.
std::string Heading(const Workload& workload, const sim::Options& options);

enum class RowName : std::uint8_t { kStrategy, kScenario };
std::string ScoreTable(std::span<const Outcome> outcomes, RowName row_name);

}  // namespace bellows::cli
