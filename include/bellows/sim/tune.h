// Searches a configuration's numeric keys for the cheapest run that meets the objective:
//
//   auto tuned = sim::Tune(Settings({{"strategy", "backlog"}}), [&](Config config) {
//     return sim::Simulate(jobs, std::move(config.strategy), {.pool = config.pool});
//   });
//
// It probes each key alone, varies several at once from the best runs so far, and then narrows
// each in turn. That finds a good configuration, not provably the best. The search is seeded, and
// gives the same answer on up to eight threads.
// Threads: `run` and the registry's factories are called from several threads at once, and must
// not throw.

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bellows/config/config.h"
#include "bellows/config/registry.h"
#include "bellows/config/settings.h"
#include "bellows/sim/score.h"

namespace bellows::sim {

struct TuneOptions {
  // The keys to vary. Empty: the strategies' own that the settings leave out, and min_instances
  // upwards unless more than a default sets it.
  std::vector<std::string> keys{};
  // More finds cheaper configurations, and takes longer.
  int max_runs = 400;
  // Zero: one for each core.
  int threads = 0;
  // Called on the caller's thread with the number of runs so far.
  std::function<void(int runs)> on_progress{};
};

struct Tuned {
  // Those given, and what the search set.
  Settings settings{};
  // If no run met the objective, that of the one with the fewest late jobs.
  Score score{};
  // Of the settings as given.
  Score start_score{};
  int runs = 0;
};

using TuneRun = std::function<absl::StatusOr<Score>(Config config)>;

// A required count that the settings lack, such as fixed.instances, starts at max_instances.
absl::StatusOr<Tuned> Tune(const Settings& settings, const TuneRun& run,
                           const TuneOptions& options = {}, const StrategyRegistry& registry = {});

}  // namespace bellows::sim
