// The command line, parsed. What the user left out is unset or empty.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "bellows/model/time.h"
#include "bellows/sim/shapes.h"
#include "bellows/sim/simulator.h"
#include "bellows/sim/trace.h"
#include "bellows/sim/tune.h"
#include "run/run.h"

namespace bellows::cli {

using KeyValues = std::vector<std::pair<std::string, std::string>>;

struct LoadFlags {
  // "-" is the standard input.
  std::string trace_path{};
  std::string scenarios_path{};
  std::string traces_folder{};
  std::vector<std::string> only{};
  sim::Shape shape = sim::Shape::kDaily;
  std::optional<sim::Millis> span{};
  // These four win over a scenario's.
  std::optional<sim::Millis> service_time{};
  std::optional<int> service_factors{};
  std::optional<sim::Ratio> arrival_scale{};
  std::optional<std::uint64_t> seed{};
  // How to read the table.
  sim::TraceOptions table{};
};

struct PoolFlags {
  // These four stand for the pool's keys.
  std::optional<int> slots_per_instance{};
  std::optional<int> min_instances{};
  std::optional<int> max_instances{};
  std::optional<sim::Millis> interval{};
  std::optional<sim::Millis> boot_time{};
  std::optional<sim::Millis> wait{};
  std::optional<double> late_share{};
  std::optional<sim::Millis> warm_up{};
  std::optional<int> initial_instances{};
  std::optional<WallTime> start{};
};

// These win over a scenario's.
struct ConditionFlags {
  std::optional<PoolKind> pool_kind{};
  std::optional<sim::LoadDetail> load_detail{};
  std::optional<sim::Millis> metric_lag{};
  std::optional<sim::Millis> metric_window{};
  std::optional<double> boot_spread{};
  std::optional<double> failed_launch_share{};
};

// By the wall clock, or since a journal's first round.
using JournalTime = std::variant<WallTime, Duration>;

struct JournalFlags {
  // For explain and replay. The other commands take a journal as their trace.
  std::string path{};
  std::string pool{};
  std::optional<JournalTime> at{};
};

struct StrategyFlags {
  bool names_any() const {
    return !strategies.empty() || !config_paths.empty() || !hpa_paths.empty();
  }

  std::vector<std::string> strategies{};
  std::vector<std::string> config_paths{};
  std::vector<std::string> hpa_paths{};
  std::string hpa_name{};
  KeyValues sets{};
};

struct CompareFlags {
  bool no_tune = false;
  // With --json, the tuned runs and the verdict are printed too.
  bool verdict = false;
  // Of an instance-hour.
  std::optional<double> price{};
  std::string actual_path{};
};

struct Flags {
  LoadFlags load{};
  PoolFlags pool{};
  ConditionFlags conditions{};
  StrategyFlags strategy{};
  JournalFlags journal{};
  CompareFlags compare{};
  sim::TuneOptions tune{};
  run::Options run{};
  std::string html_path{};
  bool live = false;
  bool json = false;
  bool quiet = false;
};

// Plain --json has no place for one, and so does not wait for the tuned runs.
inline bool WantsVerdict(const Flags& flags) {
  return !flags.json || flags.compare.verdict || !flags.html_path.empty();
}

}  // namespace bellows::cli
