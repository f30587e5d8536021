// Runs a strategy and a reference on the same jobs in the simulator:
//
//   const Comparison run = Compare(jobs, MakeMyStrategy(), Backlog());
//   EXPECT_THAT(run, AllOf(IsNoDearer(0.05), HasNoMoreLateJobs()));
//
// A failure prints both scores and the first round in which the two differ, with both reasons.
// Threads: calls share nothing.

#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <optional>
#include <ostream>
#include <span>

#include "absl/status/status.h"
#include "bellows/model/decision.h"
#include "bellows/sim/simulator.h"
#include "bellows/strategy/strategy.h"

namespace bellows::testing {

// The first round with different targets. Up to it, both saw exactly the same pool.
struct Difference {
  // Counted from 0.
  std::int64_t round = 0;
  sim::Millis time{};
  Decision decision{};
  Decision reference_decision{};
};

struct Comparison {
  // If either run failed, no matcher below matches.
  absl::Status status{};
  sim::Score score{};
  sim::Score reference_score{};
  std::optional<Difference> first_difference{};
};

// Options::on_round sees the strategy's rounds, not the reference's.
Comparison Compare(std::span<const sim::Job> jobs, StrategyPtr strategy, StrategyPtr reference,
                   const sim::Options& options = {});

std::ostream& operator<<(std::ostream& out, const Comparison& comparison);

using ComparisonMatcher = ::testing::Matcher<const Comparison&>;

// The same target in every round.
ComparisonMatcher DecidesAlike();
// The cost exceeds the reference's by at most this share of it.
ComparisonMatcher IsNoDearer(double within_share = 0);
// The same for the number of late jobs.
ComparisonMatcher HasNoMoreLateJobs(double within_share = 0);
// The strategy meets Options::objective, whatever the reference does.
ComparisonMatcher MeetsTheObjective();

}  // namespace bellows::testing
