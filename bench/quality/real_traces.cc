#include "bench/quality/real_traces.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <utility>

#include "base/text.h"
#include "bellows/sim/scenario.h"
#include "sim/trace/csv.h"

namespace bellows::quality {
namespace {

// One for each scenario, of a table that LoadScenarios() has accepted.
absl::StatusOr<std::vector<bool>> ReadSetAside(const std::string& table_path) {
  internal::CsvReader table(table_path);
  table.Start(0, ',');
  internal::CsvCells cells;
  if (!table.Next(cells) || std::ranges::count(cells, "name") == 0) {
    return table.Error(1, "the table must start with its header, and be separated by commas");
  }
  const auto column =
      static_cast<std::size_t>(std::ranges::find(cells, "set_aside") - cells.begin());
  std::vector<bool> set_aside;
  while (table.Next(cells)) {
    const std::string word = column < cells.size() ? cells[column] : "no";
    if (word != "yes" && word != "no") {
      return table.Error(table.line(), fmt::format("set_aside is {}, but must be yes or no",
                                                   internal::QuotedText(word)));
    }
    set_aside.push_back(word == "yes");
  }
  return set_aside;
}

absl::StatusOr<std::vector<sim::Job>> LoadRealJobs(const std::filesystem::path& path,
                                                   const sim::TraceOptions& options) {
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) {
    return absl::NotFoundError(
        fmt::format("there is no {}; to fetch the traces, run: bench/traces/derive.py {}",
                    path.string(), path.parent_path().string()));
  }
  absl::StatusOr<sim::Trace> trace = sim::LoadTrace(path.string(), options);
  if (!trace.ok()) return trace.status();
  return std::move(trace->jobs);
}

}  // namespace

absl::StatusOr<std::vector<Workload>> RealTraces(const std::string& table_path,
                                                 const std::string& folder) {
  const absl::StatusOr<std::vector<sim::Scenario>> scenarios = sim::LoadScenarios(table_path);
  if (!scenarios.ok()) return scenarios.status();
  const absl::StatusOr<std::vector<bool>> set_aside = ReadSetAside(table_path);
  if (!set_aside.ok()) return set_aside.status();
  std::vector<Workload> workloads;
  for (const sim::Scenario& scenario : *scenarios) {
    const std::filesystem::path path = std::filesystem::path(folder) / scenario.file;
    workloads.push_back({.name = scenario.name,
                         .set_aside = set_aside->at(workloads.size()),
                         .options = scenario.options,
                         .make_jobs = [=] { return LoadRealJobs(path, scenario.trace); }});
  }
  return workloads;
}

}  // namespace bellows::quality
