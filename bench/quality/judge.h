// Runs `adaptive` on workloads, each beside its tuned peer, and sums up how it did.

#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bellows/sim/score.h"
#include "bench/quality/conditions.h"
#include "bench/quality/peer_cache.h"
#include "bench/quality/peers.h"
#include "bench/quality/workload.h"

namespace bellows::quality {

struct Result {
  // The share of jobs that were late, over the share that may be.
  double Spent(std::size_t condition) const;
  double CostOverPeer(std::size_t condition) const;
  // (launches + 100) / (the peer's + 100), so that a few launches against none are no matter.
  double LaunchesOverPeer(std::size_t condition) const;

  std::string name{};
  bool set_aside = false;
  double allowed_late_share = 0;
  Peer peer{};
  // Of `adaptive`, one for each condition.
  std::vector<sim::Score> scores{};
};

struct JudgeOptions {
  PeerGrid grid{};
  std::vector<Condition> conditions{};
  // May be null.
  PeerCache* cache = nullptr;
  // Zero: one for each core. The results do not depend on it.
  unsigned threads = 0;
  // Called from any thread, as each workload is finished.
  std::function<void(const Result&)> on_result{};
};

// In the order of the workloads. An error names the workload, and no more are begun after it.
absl::StatusOr<std::vector<Result>> Judge(std::span<const Workload> workloads,
                                          const JudgeOptions& options);

struct Summary {
  int loads = 0;
  int met = 0;
  double worst_spent = 0;
  // Over the peer's. `cost` and `launches` are geometric means, which count the misses too.
  double cost = 1;
  double worst_cost = 0;
  double launches = 1;
};

Summary Summarize(std::span<const Result> results, std::size_t condition);

}  // namespace bellows::quality
