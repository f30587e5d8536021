#include "cli/commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "base/status.h"
#include "bellows/config/config.h"
#include "cli/console.h"
#include "cli/contender.h"
#include "cli/hpa.h"
#include "cli/journal_workload.h"
#include "cli/manifest_hint.h"
#include "cli/output.h"
#include "cli/run.h"
#include "cli/runs.h"
#include "cli/tuning.h"
#include "cli/workload.h"
#include "fleet/fleet_config.h"
#include "sim/report/score_table.h"

namespace bellows::cli {
namespace {

std::string AsComment(const std::string& lines) {
  return "# " + absl::StrReplaceAll(lines.substr(0, lines.size() - 1), {{"\n", "\n# "}}) + "\n";
}

// Prints the manifest's notes, and those that only a simulation of it would have.
absl::StatusOr<Settings> HpaSettingsToCheck(const StrategyFlags& flags) {
  const std::string& path = flags.hpa_paths.front();
  ASSIGN_OR_RETURN(const HpaKeys hpa, LoadHpaKeys(path, flags.hpa_name, HpaUse::kProduction));
  for (const std::string& note : hpa.notes) PrintWarning(note);
  const absl::StatusOr<HpaKeys> simulated = LoadHpaKeys(path, flags.hpa_name, HpaUse::kSimulation);
  const std::vector<std::string> notes =
      simulated.ok() ? simulated->notes : std::vector{std::string(simulated.status().message())};
  for (const std::string& note : notes) {
    if (std::ranges::count(hpa.notes, note) == 0) PrintWarning("in a simulation: " + note);
  }
  return Settings(hpa.values);
}

}  // namespace

absl::Status RunSimulate(const Flags& flags) {
  ASSIGN_OR_RETURN(const Contender contender, OneContender(flags.strategy));
  ASSIGN_OR_RETURN(const std::vector<Workload> workloads, ListWorkloads(flags));
  const bool only_recorded = RecordedContender(workloads.front()) && !flags.strategy.names_any() &&
                             flags.strategy.sets.empty();
  const std::span contenders(&contender, only_recorded ? 0 : 1);
  RETURN_IF_ERROR(CheckContenders(flags, contenders, workloads.front()));

  std::vector<Outcome> outcomes;
  // A copy, so that only one trace is in memory at a time.
  for (Workload workload : workloads) {
    ASSIGN_OR_RETURN(const sim::Options shared, Prepare(flags, contenders, workload));
    const Runner runner{.flags = flags, .workload = workload, .shared = shared};
    const Baseline baseline = runner.RunBaseline();
    outcomes.insert(outcomes.end(), baseline.outcomes.begin(), baseline.outcomes.end());
    if (!only_recorded) {
      ASSIGN_OR_RETURN(outcomes.emplace_back(), runner.Run(contender));
    }
    if (workloads.size() == 1 && !flags.json) {
      PrintResult(Heading(workload, shared) + "\n" + ScoreTable(outcomes, RowName::kStrategy) +
                  baseline.trust_line);
    }
  }
  if (workloads.size() > 1 && !flags.json) PrintResult(ScoreTable(outcomes, RowName::kScenario));
  return absl::OkStatus();
}

absl::Status RunTune(const Flags& flags) {
  ASSIGN_OR_RETURN(const Contender contender, OneContender(flags.strategy));
  ASSIGN_OR_RETURN(std::vector<Workload> workloads, ListWorkloads(flags));
  if (workloads.size() > 1) return NeedOneScenario("tune");
  Workload& workload = workloads.front();
  ASSIGN_OR_RETURN(const sim::Options shared, Prepare(flags, {&contender, 1}, workload));
  const Runner runner{.flags = flags, .workload = workload, .shared = shared};
  const Baseline baseline = runner.RunBaseline();

  ASSIGN_OR_RETURN(const sim::Tuned tuned, TuneAsAsked(runner, contender));
  ASSIGN_OR_RETURN(Config config, BuildConfig(tuned.settings));
  const std::string text = ConfigText(config, ConfigDetail::kSetKeys);
  const int max_instances = config.pool.max_instances;
  // A search keeps only scores, so the marks take another run.
  ASSIGN_OR_RETURN(const Outcome best,
                   runner.Run(fmt::format("best of {} runs", tuned.runs), std::move(config)));
  if (!tuned.score.met) {
    return absl::FailedPreconditionError(fmt::format(
        "none of {} runs met the objective, \"{}\"; at best {:.2f}% of jobs were late, "
        "with at most {} instances; try a higher --max, a looser objective or another strategy",
        tuned.runs, internal::ObjectiveText(shared.objective), tuned.score.late_share() * 100,
        max_instances));
  }
  std::vector<Outcome> outcomes = baseline.outcomes;
  // It does not build if the search had to supply a key, such as the size of `fixed`.
  absl::StatusOr<Config> start = ConfigFor(contender, flags.pool, workload, shared);
  outcomes.push_back({.strategy = "at the start", .score = tuned.start_score});
  if (start.ok()) {
    ASSIGN_OR_RETURN(outcomes.back(), runner.Run("at the start", *std::move(start)));
  }
  outcomes.push_back(best);
  PrintResult(AsComment(Heading(workload, shared) + ScoreTable(outcomes, RowName::kStrategy) +
                        baseline.trust_line) +
              "\n" + text);
  return absl::OkStatus();
}

absl::Status RunCheck(const Flags& flags) {
  const StrategyFlags& given = flags.strategy;
  if (given.hpa_paths.empty()) RETURN_IF_ERROR(RefuseManifest(given.config_paths.front()));
  ASSIGN_OR_RETURN(Settings settings, given.hpa_paths.empty()
                                          ? Settings::FromFile(given.config_paths.front())
                                          : HpaSettingsToCheck(given));
  for (const auto& [key, value] : given.sets) settings.Set(key, value);
  if (const std::optional<absl::Status> checked = CheckIfRunFile(settings, flags)) return *checked;
  if (internal::IsForFleet(settings)) {
    ASSIGN_OR_RETURN(const auto fleet, internal::BuildFleetConfig(settings, {}, nullptr));
    for (const std::string& warning : fleet.warnings) PrintWarning(warning);
    ASSIGN_OR_RETURN(const std::string text, internal::FleetConfigText(fleet, {}));
    PrintResult(text);
    if (absl::StrContains(text, "\nhost.")) {
      PrintResult(
          "# The host. keys are not checked: they are for the program that reads the file.\n");
    }
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const Config config, BuildConfig(settings));
  for (const std::string& warning : config.warnings) PrintWarning(warning);
  PrintResult(ConfigText(config));
  return absl::OkStatus();
}

}  // namespace bellows::cli
