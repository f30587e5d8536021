// The `bellows` command: its flags, and its exit codes.

#include <CLI/CLI.hpp>
#include <cstdint>
#include <iostream>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "base/civil_time.h"
#include "base/text.h"
#include "bellows/model/snapshot.h"
#include "bellows/version.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/flag_group.h"
#include "cli/flags.h"
#include "cli/run.h"
#include "cli/systems.h"
#include "sim/engine/conditions.h"
#include "sim/option_values.h"
#include "sim/trace/cell_number.h"

namespace bellows::cli {
namespace {

constexpr int kExitFailure = 1;
constexpr int kExitUsage = 2;

constexpr internal::WordTable<sim::Shape, 5> kShapeWords = {{{"steady", sim::Shape::kSteady},
                                                             {"step", sim::Shape::kStep},
                                                             {"ramp", sim::Shape::kRamp},
                                                             {"daily", sim::Shape::kDaily},
                                                             {"bursts", sim::Shape::kBursts}}};
constexpr internal::WordTable<sim::DateOrder, 2> kDateOrderWords = {
    {{"dmy", sim::DateOrder::kDayFirst}, {"mdy", sim::DateOrder::kMonthFirst}}};
constexpr internal::WordTable<sim::DecimalMark, 2> kDecimalMarkWords = {
    {{"point", sim::DecimalMark::kPoint}, {"comma", sim::DecimalMark::kComma}}};
constexpr internal::WordTable<sim::Gaps, 2> kGapsWords = {
    {{"zero", sim::Gaps::kNoArrivals}, {"close", sim::Gaps::kClose}}};

CLI::Option* Repeatable(CLI::Option* option) {
  return option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void AddLoadFlags(CLI::App& command, LoadFlags& flags) {
  FlagGroup group(command, "Load");
  CLI::Option* trace =
      group.Text("TRACE", "", flags.trace_path,
                 "A table of jobs or of counts, a journal, or - for a table on the standard input\n"
                 "[a built-in load]");
  CLI::Option* scenarios = group
                               .Text("--scenarios", "FILE", flags.scenarios_path,
                                     "A table of traces, pools and objectives")
                               ->excludes(trace);
  group.Text("--traces", "DIR", flags.traces_folder, "Where its traces are [beside it]")
      ->needs(scenarios);
  Repeatable(group.Texts("--only", "NAME", flags.only, "Run only this scenario"))->needs(scenarios);
  for (CLI::Option* built_in :
       {group.Choice("--shape", flags.shape, kShapeWords, "The built-in load [daily]"),
        group.Span("--span", flags.span, "How long the built-in load lasts [1d]")}) {
    built_in->excludes(trace)->excludes(scenarios);
  }
  CLI::Option* service = group.Span("--service-time", flags.service_time,
                                    "The mean duration of a job, if the trace has none");
  group
      .Whole("--service-factors", flags.service_factors, 0, internal::kMostServiceFactors,
             "How much those durations vary; 0 is not at all [3]")
      ->needs(service)
      ->needs(trace);
  group.Parsed("--arrival-scale", "RATIO", "Multiply the number of jobs [1]",
               "a ratio above 0, such as 3, 0.5 or 1/16", [&flags](const std::string& text) {
                 return (flags.arrival_scale = internal::ParseRatio(text)).has_value();
               });
  group.Parsed("--seed", "N", "For drawn arrivals, durations, boots and failures [1]",
               "a whole number, at least 0", [&flags](const std::string& text) {
                 return absl::SimpleAtoi(text, &flags.seed.emplace());
               });
}

void AddTableFlags(CLI::App& command, sim::TraceOptions& table) {
  FlagGroup group(command, "Reading a trace");
  group.Text("--time-column", "NAME", table.time_column, "The column of times, by name or number");
  group.Text("--duration-column", "NAME", table.duration_column,
             "The column of durations, or START..END; in a series, of their means");
  group.Text("--count-column", "NAME", table.count_column, "The column of a series; a,b sums two");
  group.Choice("--values", table.values, internal::kSeriesValuesWords, "What a series holds");
  group.Choice("--time-unit", table.time_unit, internal::kTimeUnitWords, "Of times");
  group.Choice("--duration-unit", table.duration_unit, internal::kTimeUnitWords, "Of durations");
  group.Choice("--date-order", table.date_order, kDateOrderWords, "For 01/02/2024");
  group.Choice("--decimal-mark", table.decimal_mark, kDecimalMarkWords, "For 1,234");
  group.Choice("--gaps", table.gaps, kGapsWords, "For missing values of a series");
}

void AddPoolFlags(CLI::App& command, PoolFlags& flags) {
  FlagGroup group(command, "Pool and objective");
  group.Whole("--slots", flags.slots_per_instance, 1, kMaxPoolInstances,
              "Jobs that an instance runs at once [1]");
  group.Whole("--min", flags.min_instances, 0, kMaxPoolInstances, "The fewest instances [1]");
  group.Whole("--max", flags.max_instances, 0, kMaxPoolInstances, "The most instances [1000]");
  group.Whole("--initial", flags.initial_instances, 0, kMaxPoolInstances,
              "Instances ready at the start [by the early load]");
  group.Span("--boot-time", flags.boot_time, "From a launch until it takes work [1min]");
  group.Span("--interval", flags.interval, "Between rounds [15s]");
  group.Span("--wait", flags.wait, "A job is late if it waits longer [10s]");
  group.Share("--late", flags.late_share, 1, "The share of jobs that may be late [1%]");
  group.Span("--warm-up", flags.warm_up, "Leave this much of the start out of the score [0s]");
  group.Parsed("--start", "DATE", "When the trace starts, for schedules [its own first time]",
               "a date and time such as 2024-01-31T08:00:00+01:00",
               [&flags](const std::string& text) {
                 const std::optional<internal::DateTime> date = internal::ParseDateTime(text);
                 if (!date || !date->certain()) return false;
                 flags.start = WallTime(*date->certain());
                 return true;
               });
}

void AddConditionFlags(CLI::App& command, ConditionFlags& flags) {
  FlagGroup group(command, "Conditions");
  group.Choice("--pool-kind", flags.pool_kind, internal::kPoolKindWords,
               "What the planner controls [count]");
  group.Choice("--load-detail", flags.load_detail, internal::kLoadDetailWords,
               "What the host tells [full]");
  group.Span("--metric-lag", flags.metric_lag, "The age of load and signals [0s]",
             internal::kMaxMetricLag);
  group.Span("--metric-window", flags.metric_window,
             "CPU and request rates are means over this time [0s, or 1min for a rate]",
             internal::kMaxMetricLag);
  group.Share("--boot-spread", flags.boot_spread, 1,
              "Boots are up to this much shorter or longer [0%]");
  group.Share("--failed-launches", flags.failed_launch_share, internal::kMaxFailedLaunchShare,
              "Launches that cost a boot and never join [0%]");
}

void AddSetFlag(FlagGroup& group, StrategyFlags& flags) {
  Repeatable(group.Parsed("--set", "KEY=VALUE", "Set a configuration key; may be repeated",
                          "KEY=VALUE", [&flags](const std::string& text) {
                            const std::size_t equals = text.find('=');
                            if (equals == 0 || equals == std::string::npos) return false;
                            flags.sets.emplace_back(text.substr(0, equals),
                                                    text.substr(equals + 1));
                            return true;
                          }));
}

// Returns --hpa.
CLI::Option* AddHpaAndSetFlags(FlagGroup& group, StrategyFlags& flags) {
  CLI::Option* hpa = group.Texts("--hpa", "FILE", flags.hpa_paths, "An HPA or a KEDA ScaledObject");
  group.Text("--hpa-name", "NAME", flags.hpa_name, "Which, if the file has several")->needs(hpa);
  AddSetFlag(group, flags);
  return hpa;
}

enum class Contenders : std::uint8_t { kOne, kSeveral };

void AddStrategyFlags(CLI::App& command, StrategyFlags& flags, Contenders contenders,
                      const std::string& usual = "adaptive") {
  const bool several = contenders == Contenders::kSeveral;
  FlagGroup group(command, several ? "Strategies (each flag may be repeated)" : "Strategy");
  std::vector<std::string> names;
  const StrategyRegistry registry;
  for (const StrategyRegistry::Entry& entry : registry.entries()) names.push_back(entry.name);
  for (const auto& [word, system] : kSystemWords) names.emplace_back(word);
  CLI::Option* strategy = group.Texts(
      "--strategy", "NAME", flags.strategies,
      internal::Alternatives(names) +
          (several ? ";\nwith keys of its own, fixed:instances=8 [adaptive,target,burst,backlog]"
                   : " [" + usual + "]"));
  CLI::Option* config = group.Texts("--config", "FILE", flags.config_paths, "A configuration file");
  CLI::Option* hpa = AddHpaAndSetFlags(group, flags);
  if (several) {
    for (CLI::Option* option : {strategy->delimiter(','), config, hpa}) Repeatable(option);
  } else {
    strategy->excludes(config)->excludes(hpa);
    config->excludes(hpa);
  }
}

CLI::App& AddSimulatingCommand(CLI::App& app, const std::string& name, const std::string& help,
                               Contenders contenders, Flags& flags) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.add_flag("-q,--quiet", flags.quiet, "Show no progress");
  AddStrategyFlags(command, flags.strategy, contenders);
  AddLoadFlags(command, flags.load);
  FlagGroup(command, "Load").Text("--pool", "NAME", flags.journal.pool, "Which pool of a journal");
  AddPoolFlags(command, flags.pool);
  AddConditionFlags(command, flags.conditions);
  AddTableFlags(command, flags.load.table);
  return command;
}

void AddSearchFlags(FlagGroup& group, sim::TuneOptions& options) {
  group.Whole("--runs", options.max_runs, 1, 100'000,
              "The most simulations to tune one with [400]");
  group.Whole("--threads", options.threads, 1, internal::kMostTuneThreads,
              "How many to run at once [one for each core]");
}

void AddCompareFlags(CLI::App& command, Flags& flags) {
  FlagGroup group(command, "Options");
  command.add_flag("--verdict", flags.compare.verdict,
                   "With --json, add the tuned runs and the verdict");
  group.Text("--html", "FILE", flags.html_path, "Also write a page of charts");
  group.Parsed("--price", "PRICE", "Of an instance-hour, to show money a month",
               "a number above 0 without a currency, such as 0.17",
               [&price = flags.compare.price](const std::string& text) {
                 constexpr double kHighestPrice = 1e12;
                 return absl::SimpleAtod(text, &price.emplace()) && *price > 0 &&
                        *price <= kHighestPrice;
               });
  group.Text("--actual", "FILE", flags.compare.actual_path,
             "A series of the instances that really ran");
  command.add_flag("--no-tune", flags.compare.no_tune, "Run each strategy only as it is");
  AddSearchFlags(group, flags.tune);
}

// "2024-01-31T03:00:00+01:00", or "+1:30:00" or "90min" after the start.
std::optional<JournalTime> ParseJournalTime(std::string_view text) {
  if (const auto date = internal::ParseDateTime(text); date && date->certain()) {
    return WallTime(*date->certain());
  }
  if (text.starts_with('+')) {
    text.remove_prefix(1);
    const auto clock = internal::ParseClock(text);
    if (clock && *clock <= sim::kMaxSpan) return Duration(*clock);
  }
  const absl::StatusOr<Duration> elapsed = ParseDuration(text);
  return elapsed.ok() ? std::optional<JournalTime>(*elapsed) : std::nullopt;
}

CLI::App& AddJournalCommand(CLI::App& app, const std::string& name, const std::string& help,
                            JournalFlags& flags) {
  CLI::App& command = *app.add_subcommand(name, help);
  FlagGroup group(command, "Options");
  group.Text("JOURNAL", "", flags.path, "A journal, with the old files beside it")->required();
  group.Text("--pool", "NAME", flags.pool, "Only this pool");
  return command;
}

CLI::App& AddExplainCommand(CLI::App& app, Flags& flags) {
  CLI::App& command = AddJournalCommand(
      app, "explain", "List a journal's changes of size, with their reasons", flags.journal);
  FlagGroup group(command, "Options");
  CLI::Option* at = group.Parsed(
      "--at", "TIME", "Show the round at this date and time, or this long after the start",
      "a date and time such as 2024-01-31T03:00:00+01:00, or a time since the start such as "
      "90min or +1:30:00",
      [&flags](const std::string& text) {
        return (flags.journal.at = ParseJournalTime(text)).has_value();
      });
  CLI::Option* json =
      command.add_flag("--json", flags.json, "Print one JSON object for each round");
  group.Text("--html", "FILE", flags.html_path, "Write a page of charts instead")
      ->excludes(at)
      ->excludes(json);
  return command;
}

CLI::App& AddReplayCommand(CLI::App& app, Flags& flags) {
  CLI::App& command = AddJournalCommand(
      app, "replay", "Decide a journal's rounds again, and count those that differ", flags.journal);
  command.add_flag("-q,--quiet", flags.quiet, "Show no progress");
  AddStrategyFlags(command, flags.strategy, Contenders::kOne, "the recorded one");
  return command;
}

std::vector<CLI::Option*> AddClusterFlags(CLI::App& command, run::ClusterOptions& cluster) {
  FlagGroup group(command, "Cluster");
  return {group.Text("--kubeconfig", "FILE", cluster.kubeconfig,
                     "How to connect [$KUBECONFIG, this pod's account, or ~/.kube/config]"),
          group.Text("--context", "NAME", cluster.context, "Of the kubeconfig [the current one]"),
          group.Text("--namespace", "NAME", cluster.namespace_name,
                     "Of the lease, and of pools that name none [the context's or the pod's]"),
          group.Text("--lease", "NAME", cluster.lease,
                     "Elect one of several copies, and keep its state in the cluster")};
}

CLI::App& AddRunCommand(CLI::App& app, Flags& flags) {
  CLI::App& command =
      *app.add_subcommand("run", "Scale Kubernetes workloads on load from Prometheus");
  run::Options& options = flags.run;
  FlagGroup group(command, "Options");
  group.Text("FILE", "", options.path, "A pool for each workload; dry runs unless it says so")
      ->required();
  AddSetFlag(group, flags.strategy);
  group.Text("--listen", "[HOST:]PORT", options.listen,
             "For /metrics, /healthz, /readyz and /pools [127.0.0.1:9464]");
  group.Text("--journal", "FILE", options.journal_path, "Record every round");
  CLI::Option* lease = AddClusterFlags(command, options.cluster).back();
  FlagGroup(command, "Cluster")
      .Parsed("--lease-duration", "TIME", "The wait for a leader that has crashed [15s]",
              "a duration from 2s to 1h",
              [&options](const std::string& text) {
                const Duration time = ParseDuration(text).value_or(Duration::zero());
                options.lease_duration = std::chrono::ceil<std::chrono::seconds>(time);
                return time >= std::chrono::seconds(2) && time <= std::chrono::hours(1);
              })
      ->needs(lease);
  return command;
}

CLI::App& AddCheckCommand(CLI::App& app, Flags& flags) {
  CLI::App& command =
      *app.add_subcommand("check", "Validate a configuration, and print every value");
  FlagGroup group(command, "Options");
  CLI::Option* file = group.Texts("FILE", "", flags.strategy.config_paths, "A configuration file");
  AddHpaAndSetFlags(group, flags.strategy)->excludes(file);
  CLI::Option* live =
      command.add_flag("--live", flags.live, "For a file of run, try each right and query instead")
          ->needs(file);
  for (CLI::Option* each : AddClusterFlags(command, flags.run.cluster)) each->needs(live);
  return command;
}

// The lists of flags that need or exclude each other would bury the help.
class HelpFormatter final : public CLI::Formatter {
 public:
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_type_name().empty() ? "" : " " + option->get_type_name();
  }
};

// Returns the subcommand's outcome, and throws CLI::ParseError for wrong usage and for --help.
absl::Status ParseAndRun(CLI::App& app, int argc, char** argv) {
  Flags flags;
  app.formatter(std::make_shared<HelpFormatter>());
  app.set_version_flag("--version", "bellows " BELLOWS_VERSION);
  app.require_subcommand(0, 1);

  CLI::App& simulate = AddSimulatingCommand(
      app, "simulate", "Replay load against a strategy, and score it", Contenders::kOne, flags);
  CLI::App& compare =
      AddSimulatingCommand(app, "compare", "Say which strategy meets the objective for least",
                           Contenders::kSeveral, flags);
  for (CLI::App* command : {&simulate, &compare}) {
    command->add_flag("--json", flags.json, "Print one JSON object for each run");
  }
  AddCompareFlags(compare, flags);

  CLI::App& tune = AddSimulatingCommand(
      app, "tune", "Find a cheap configuration that meets the objective", Contenders::kOne, flags);
  FlagGroup search(tune, "Options");
  Repeatable(search.Texts("--vary", "KEY", flags.tune.keys,
                          "Search only these keys [unset ones or an HPA's targets, and the floor]"))
      ->delimiter(',');
  AddSearchFlags(search, flags.tune);

  const CLI::App& check = AddCheckCommand(app, flags);
  const CLI::App& explain = AddExplainCommand(app, flags);
  const CLI::App& replay = AddReplayCommand(app, flags);
  const CLI::App& run = AddRunCommand(app, flags);

  app.parse(argc, argv);
  if (simulate.parsed()) return RunSimulate(flags);
  if (compare.parsed()) {
    if (!flags.compare.price || WantsVerdict(flags)) return RunCompare(flags);
    throw CLI::ValidationError("--price with --json needs --verdict or --html");
  }
  if (tune.parsed()) return RunTune(flags);
  if (run.parsed()) return RunPools(flags);
  if (explain.parsed()) return RunExplain(flags);
  if (replay.parsed()) {
    if (flags.strategy.names_any() || flags.strategy.sets.empty()) return RunReplay(flags);
    throw CLI::ValidationError("--set needs --strategy, --config or --hpa");
  }
  if (!check.parsed()) {
    throw CLI::RequiredError("one of simulate, compare, tune, check, explain, replay and run");
  }
  if (flags.strategy.config_paths.empty() && flags.strategy.hpa_paths.empty()) {
    throw CLI::RequiredError("FILE or --hpa FILE");
  }
  return RunCheck(flags);
}

}  // namespace
}  // namespace bellows::cli

int main(int argc, char** argv) {
  using namespace bellows::cli;
  CLI::App app("Tries scaling strategies on load, reads journals, and scales Kubernetes workloads.",
               "bellows");
  absl::Status status;
  try {
    status = ParseAndRun(app, argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    PrintError(std::string(error.what()) + "\nsee: bellows " +
               (chosen.empty() ? "" : chosen.front()->get_name() + " ") + "--help");
    return kExitUsage;
  } catch (const std::bad_alloc&) {
    status = absl::ResourceExhaustedError("out of memory; try a shorter trace, or --arrival-scale");
  }
  if (!std::cout.flush()) status.Update(absl::DataLossError("cannot write the output"));
  if (status.ok()) return 0;
  if (!status.message().empty()) PrintError(std::string(status.message()));
  return kExitFailure;
}
