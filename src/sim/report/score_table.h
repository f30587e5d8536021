// A run as text, so that the terminal and the page show the same figures.

#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "bellows/sim/score.h"
#include "bellows/strategy/adaptive.h"

namespace bellows::internal {

inline constexpr auto kScoreHeadings =
    std::to_array<std::string_view>({"instance-hours", "cost/bound", "late", "objective",
                                     "wait p50", "p95", "p99", "max", "launches"});

std::array<std::string, kScoreHeadings.size()> ScoreCells(const sim::Score& score);

// "8819 jobs over 57.3min".
std::string JobsText(std::span<const sim::Job> jobs);

// "99% of jobs start within 10s".
std::string ObjectiveText(const WaitObjective& objective);

}  // namespace bellows::internal
