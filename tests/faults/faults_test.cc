// docs/faults.md describes the simulation and its settings.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <string_view>

#include "faults/catalog.h"
#include "faults/simulation.h"
#include "support/scratch_journal.h"

namespace bellows::faults {
namespace {

std::uint64_t NumberFromEnvironment(const char* name, std::uint64_t otherwise) {
  const char* const set = std::getenv(name);
  if (set == nullptr) return otherwise;
  const std::string_view text = set;
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  EXPECT_TRUE(error == std::errc() && end == text.end())
      << name << " is \"" << text << "\", but must be a whole number";
  return number;
}

// A short sweep keeps one seed in three: each strategy once, with the kinds of pool taking turns.
bool LeftOutOfSweep(std::uint64_t seed) {
  const std::uint64_t strategies = Contenders().size();
  return NumberFromEnvironment("BELLOWS_SHORT_SWEEPS", 0) != 0 &&
         seed / strategies % 3 != seed % strategies % 3;
}

// Runs it again, since a run that keeps its log is many times slower.
std::string Story(Scenario scenario) {
  scenario.keep_log = true;
  const Outcome outcome = Simulate(scenario);
  const std::size_t shown =
      std::min<std::size_t>(NumberFromEnvironment("BELLOWS_FAULT_LOG", 20), outcome.log.size());
  std::string story = outcome.setting + "\n";
  for (std::size_t i = outcome.log.size() - shown; i < outcome.log.size(); ++i) {
    story += outcome.log[i];
  }
  return story +
         fmt::format("Repeat it with BELLOWS_FAULT_SEED={} BELLOWS_FAULT_ROUNDS=1", scenario.seed);
}

TEST(Faults, BreakNoRuleAndThePoolConverges) {
  const auto wanted =
      static_cast<std::int64_t>(NumberFromEnvironment("BELLOWS_FAULT_ROUNDS", 1'000'000));
  const std::uint64_t first_seed = NumberFromEnvironment("BELLOWS_FAULT_SEED", 1);
  Outcome total;
  const auto most_failures = NumberFromEnvironment("BELLOWS_FAULT_FAILURES", 5);
  std::uint64_t failures = 0;
  std::uint64_t seed = first_seed;
  for (; total.rounds < wanted && failures < most_failures; ++seed) {
    const Outcome outcome = Simulate({.seed = seed});
    if (outcome.foul) {
      ++failures;
      ADD_FAILURE() << "seed " << seed << ", round " << outcome.rounds << ": " << *outcome.foul
                    << "\n"
                    << Story({.seed = seed});
    }
    total.rounds += outcome.rounds;
    total.calm_rounds += outcome.calm_rounds;
    total.ordeal_rounds += outcome.ordeal_rounds;
    total.changes_asked += outcome.changes_asked;
    total.failed_calls += outcome.failed_calls;
    total.restarts += outcome.restarts;
  }
  fmt::print(
      "{} rounds ({} calm, {} in ordeals) from {} seeds: {} actions, {} faulty calls, {} "
      "restarts\n",
      total.rounds, total.calm_rounds, total.ordeal_rounds, seed - first_seed, total.changes_asked,
      total.failed_calls, total.restarts);
  EXPECT_GT(total.changes_asked, 0);
}

// Two runs from one seed, of which one is saved, killed and restored before every round. The log
// holds each snapshot, call, decision and status.
TEST(Restarts, RestoringInAnyRoundChangesNothing) {
  // The share of the rounds that keeps this as quick as the test above.
  const std::uint64_t sweeps = std::max<std::uint64_t>(
      NumberFromEnvironment("BELLOWS_FAULT_ROUNDS", 1'000'000) / 500'000, 1);
  for (std::uint64_t seed = 0; seed < sweeps * SeedsPerSweep(); ++seed) {
    if (LeftOutOfSweep(seed)) continue;
    Scenario scenario = {.seed = seed, .storm_rounds = 300, .clock_jumps = false, .keep_log = true};
    const Outcome steady = Simulate(scenario);
    scenario.restore_every_round = true;
    const Outcome restored = Simulate(scenario);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, steady.setting));
    ASSERT_EQ(restored.foul.value_or(""), "");
    const auto [expected, found] = std::mismatch(steady.log.begin(), steady.log.end(),
                                                 restored.log.begin(), restored.log.end());
    ASSERT_EQ(found == restored.log.end() ? "" : *found,
              expected == steady.log.end() ? "" : *expected);
  }
}

// Small files put a checkpoint into every kind of moment, and each must be enough to go on from.
TEST(Journals, OfAStormReplayWholeAndFileByFile) {
  const std::uint64_t first = NumberFromEnvironment("BELLOWS_FAULT_SEED", 1);
  const std::uint64_t seeds = NumberFromEnvironment("BELLOWS_JOURNAL_SEEDS", SeedsPerSweep());
  for (std::uint64_t seed = first; seed < first + seeds; ++seed) {
    if (LeftOutOfSweep(seed)) continue;
    const support::ScratchJournal scratch({.file_bytes = 32 * 1024});
    const Outcome outcome =
        Simulate({.seed = seed, .storm_rounds = 300, .journal = scratch.journal});
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, outcome.setting));
    ASSERT_EQ(outcome.foul.value_or(""), "");
    EXPECT_EQ(scratch.Replay(), fmt::format("rounds={} differing=0", outcome.rounds));
    EXPECT_EQ(scratch.ReplayEachFile(), fmt::format("rounds={} differing=0", outcome.rounds));
  }
}

}  // namespace
}  // namespace bellows::faults
