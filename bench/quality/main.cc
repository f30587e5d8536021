// Prints how `adaptive` does against peers tuned in hindsight, as Markdown:
//
//   adaptive_results FOLDER        # the real traces, which bench/traces/derive.py puts there
//   adaptive_results --plain SEED  # sixty plain loads

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdint>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "bench/quality/judge.h"
#include "bench/quality/markdown.h"
#include "bench/quality/plain_loads.h"
#include "bench/quality/real_traces.h"

namespace bellows::quality {
namespace {

struct Request {
  std::string folder{};
  std::string table = BELLOWS_SOURCE_DIR "/bench/traces/scenarios.csv";
  std::optional<std::uint64_t> plain_seed{};
  std::vector<std::string> only{};
  bool skip_set_aside = false;
  std::string cache = BELLOWS_BIN_DIR "/../peers.cache";
  unsigned threads = 0;
};

void AddFlags(CLI::App& app, Request& request) {
  CLI::Option* folder = app.add_option("FOLDER", request.folder, "Holds the real traces");
  app.add_option("--scenarios", request.table, "Their table [bench/traces/scenarios.csv]")
      ->needs(folder);
  app.add_option("--plain", request.plain_seed, "Run the plain loads of this seed instead")
      ->excludes(folder);
  app.add_option("--only", request.only, "Run only this load; may be repeated")
      ->allow_extra_args(false);
  app.add_flag("--skip-set-aside", request.skip_set_aside,
               "Leave out the traces that are set aside");
  app.add_option("--cache", request.cache,
                 "Remembers the tuned peers [peers.cache in the build folder]");
  app.add_option("--threads", request.threads, "How many loads to run at once [one for each core]")
      ->check(CLI::Range(1, 1024));
}

absl::StatusOr<std::vector<Workload>> ChooseWorkloads(const Request& request) {
  if (request.folder.empty() && !request.plain_seed) {
    return absl::InvalidArgumentError(
        "name the folder of the real traces, which `bench/traces/derive.py FOLDER` fetches; or run "
        "made-up loads with --plain SEED");
  }
  absl::StatusOr<std::vector<Workload>> workloads = request.plain_seed
                                                        ? PlainLoads({.seed = *request.plain_seed})
                                                        : RealTraces(request.table, request.folder);
  if (!workloads.ok()) return workloads;
  for (const std::string& name : request.only) {
    if (std::ranges::count(*workloads, name, &Workload::name) > 0) continue;
    return absl::InvalidArgumentError("--only " + name + ": there is no such load");
  }
  std::erase_if(*workloads, [&](const Workload& workload) {
    const bool chosen = request.only.empty() || std::ranges::count(request.only, workload.name) > 0;
    return !chosen || (workload.set_aside && request.skip_set_aside);
  });
  if (workloads->empty()) return absl::InvalidArgumentError("--skip-set-aside leaves no load");
  return workloads;
}

absl::Status PrintResults(const Request& request) {
  const absl::StatusOr<std::vector<Workload>> workloads = ChooseWorkloads(request);
  if (!workloads.ok()) return workloads.status();
  PeerCache cache(request.cache);
  if (!cache.status().ok()) return cache.status();
  const absl::StatusOr<std::vector<Result>> results =
      Judge(*workloads,
            {.grid = request.plain_seed ? PeerGrid::Coarse() : PeerGrid::Fine(),
             .conditions = {kConditions.begin(), kConditions.end()},
             .cache = &cache,
             .threads = request.threads,
             .on_result = [](const Result& result) { std::cerr << result.name + " is done\n"; }});
  if (!results.ok()) return results.status();
  std::cout << ResultTable(*results, 0) << '\n' << SummaryTable(*results, kConditions);
  return std::cout.flush() ? absl::OkStatus() : absl::DataLossError("cannot write the output");
}

}  // namespace
}  // namespace bellows::quality

int main(int argc, char** argv) {
  CLI::App app("Sets adaptive against peers tuned in hindsight.", "adaptive_results");
  bellows::quality::Request request;
  bellows::quality::AddFlags(app, request);
  CLI11_PARSE(app, argc, argv);
  const absl::Status status = bellows::quality::PrintResults(request);
  if (!status.ok()) std::cerr << "adaptive_results: " << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
