#include "bench/quality/peer_cache.h"

#include <fmt/core.h>

#include <bit>
#include <sstream>
#include <utility>

#include "base/split_mix.h"

namespace bellows::quality {
namespace {

std::uint64_t Fingerprint(std::span<const sim::Job> jobs, const sim::Options& options,
                          const PeerGrid& grid) {
  std::uint64_t hash = options.seed;
  const auto add = [&hash](auto... values) {
    ((hash = internal::SplitMix(hash ^ std::bit_cast<std::uint64_t>(static_cast<double>(values)))
                 .Next()),
     ...);
  };
  for (const sim::Job& job : jobs) add(job.arrival.count(), job.duration.count());
  const PoolOptions& pool = options.pool;
  add(pool.min_instances, pool.max_instances, pool.slots_per_instance, pool.interval.count());
  add(options.boot_time.count(), options.warm_up.count(), options.objective.wait.count(),
      options.objective.late_share);
  add(options.pool_kind, options.load_detail, options.metric_lag.count(), options.boot_spread,
      options.failed_launch_share);
  for (const auto& values :
       {grid.floor_percents_of_mean, grid.floor_percents_of_fixed, grid.hold_seconds,
        grid.stable_window_seconds, grid.idle_timeout_seconds}) {
    add(values.size());
    for (const int value : values) add(value);
  }
  return hash;
}

}  // namespace

// A line is the fingerprint, the cost and the strategy. Later lines replace earlier ones.
PeerCache::PeerCache(const std::string& path) {
  std::ifstream saved(path);
  for (std::string line; std::getline(saved, line);) {
    std::uint64_t fingerprint = 0;
    Winner winner;
    if (!(std::istringstream(line) >> fingerprint >> winner.cost_ms >> winner.strategy)) {
      status_ = absl::InvalidArgumentError(fmt::format("{} is not a cache of peers", path));
      return;
    }
    winners_[fingerprint] = std::move(winner);
  }
  file_.open(path, std::ios::app);
  if (!file_) status_ = absl::UnavailableError(fmt::format("cannot write the cache {}", path));
}

absl::StatusOr<Peer> PeerCache::Tune(std::span<const sim::Job> jobs, const sim::Options& options,
                                     const PeerGrid& grid) {
  const std::uint64_t fingerprint = Fingerprint(jobs, options, grid);
  if (const auto found = winners_.find(fingerprint); found != winners_.end()) {
    const Winner& winner = found->second;
    const absl::StatusOr<sim::Score> score = RunPeer(winner.strategy, jobs, options);
    if (score.ok() && score->met && score->cost.count() == winner.cost_ms) {
      return Peer{.strategy = winner.strategy, .score = *score};
    }
  }
  absl::StatusOr<Peer> peer = TunePeers(jobs, options, grid);
  if (!peer.ok()) return peer;
  const std::lock_guard lock(file_mutex_);
  // At once, so that an interrupted run keeps what it found.
  file_ << fingerprint << ' ' << peer->score.cost.count() << ' ' << peer->strategy << '\n'
        << std::flush;
  return peer;
}

}  // namespace bellows::quality
