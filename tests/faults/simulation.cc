#include "faults/simulation.h"

#include <fmt/core.h>

#include <utility>

#include "faults/ordeal.h"
#include "faults/run.h"
#include "faults/setting.h"
#include "faults/storm.h"

namespace bellows::faults {

std::uint64_t SeedsPerSweep() { return 3 * Contenders().size(); }

Outcome Simulate(const Scenario& scenario) {
  Run run(scenario);
  run.Start();
  RunStorm(run);
  run.AwaitRest();
  const std::string_view ordeal = run.foul() ? "no ordeal" : RunOrdeal(run);
  run.Crash();

  Outcome outcome = std::move(run.outcome);
  if (!outcome.foul) outcome.foul = run.referee.foul();
  outcome.changes_asked = run.host->changes_asked;
  outcome.failed_calls = run.host->faults;
  outcome.setting = fmt::format("{} with {} on {}; at the end {}", run.contender.name, ordeal,
                                Summary(run.world.habits), Summary(run.options));
  return outcome;
}

}  // namespace bellows::faults
