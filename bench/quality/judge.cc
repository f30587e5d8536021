#include "bench/quality/judge.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <thread>
#include <utility>

#include "bellows/model/time.h"

namespace bellows::quality {
namespace {

absl::Status JudgeOne(const Workload& workload, const JudgeOptions& options, Result& result) {
  const absl::StatusOr<std::vector<sim::Job>> jobs = workload.make_jobs();
  if (!jobs.ok()) return jobs.status();
  absl::StatusOr<Peer> peer = options.cache != nullptr
                                  ? options.cache->Tune(*jobs, workload.options, options.grid)
                                  : TunePeers(*jobs, workload.options, options.grid);
  if (!peer.ok()) return peer.status();
  result = {.name = workload.name,
            .set_aside = workload.set_aside,
            .allowed_late_share = workload.options.objective.late_share,
            .peer = *std::move(peer)};
  for (const Condition& condition : options.conditions) {
    absl::StatusOr<sim::Score> score = RunAdaptive(*jobs, workload.options, condition);
    if (!score.ok()) return score.status();
    result.scores.push_back(*std::move(score));
  }
  if (options.on_result) options.on_result(result);
  return absl::OkStatus();
}

}  // namespace

double Result::Spent(std::size_t condition) const {
  const sim::Score& score = scores.at(condition);
  return score.late_jobs == 0 ? 0 : score.late_share() / allowed_late_share;
}

double Result::CostOverPeer(std::size_t condition) const {
  return Seconds(scores.at(condition).cost) / peer.score.cost;
}

double Result::LaunchesOverPeer(std::size_t condition) const {
  constexpr std::int64_t kFew = 100;
  return static_cast<double>(scores.at(condition).launches + kFew) /
         static_cast<double>(peer.score.launches + kFew);
}

absl::StatusOr<std::vector<Result>> Judge(std::span<const Workload> workloads,
                                          const JudgeOptions& options) {
  std::vector<Result> results(workloads.size());
  std::vector<absl::Status> outcomes(workloads.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < workloads.size(); i = next++) {
      outcomes[i] = JudgeOne(workloads[i], options, results[i]);
      if (!outcomes[i].ok()) next = workloads.size();
    }
  };
  const unsigned threads =
      options.threads > 0 ? options.threads : std::thread::hardware_concurrency();
  std::vector<std::thread> others;
  while (others.size() + 1 < threads) others.emplace_back(work);
  work();
  for (std::thread& other : others) other.join();

  for (std::size_t i = 0; i < workloads.size(); ++i) {
    if (outcomes[i].ok()) continue;
    return absl::Status(outcomes[i].code(), fmt::format("{}: {}", workloads[i].name,
                                                        std::string(outcomes[i].message())));
  }
  return results;
}

Summary Summarize(std::span<const Result> results, std::size_t condition) {
  Summary summary;
  for (const Result& result : results) {
    const double weight = 1 / static_cast<double>(results.size());
    ++summary.loads;
    if (result.scores.at(condition).met) ++summary.met;
    summary.worst_spent = std::max(summary.worst_spent, result.Spent(condition));
    summary.cost *= std::pow(result.CostOverPeer(condition), weight);
    summary.worst_cost = std::max(summary.worst_cost, result.CostOverPeer(condition));
    summary.launches *= std::pow(result.LaunchesOverPeer(condition), weight);
  }
  return summary;
}

}  // namespace bellows::quality
