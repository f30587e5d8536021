// A pool and a strategy that are simple enough to follow on paper.

#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "bellows/sim/simulator.h"

namespace bellows::small_pool {

// Names sizes[n] in round n, and the last size from then on.
inline StrategyPtr Script(std::vector<int> sizes) {
  return MakeStrategy([sizes = std::move(sizes), round = std::size_t{0}](
                          const Snapshot& /*snapshot*/, const Context& /*context*/) mutable {
    return Proposal::Size(sizes[std::min(round++, sizes.size() - 1)]);
  });
}

inline sim::Options SmallPool(int instances, int slots = 1) {
  using namespace std::chrono_literals;
  return {.pool = {.slots_per_instance = slots, .interval = 1s},
          .boot_time = 3s,
          .objective = {.wait = 2s, .late_share = 0.25},
          .initial_instances = instances,
          .keep_waits = true};
}

struct Watched {
  sim::Score score{};
  // One for each round.
  std::vector<Snapshot> snapshots{};
};

// Runs Script(sizes), and keeps what it was shown.
inline Watched Watch(std::span<const sim::Job> jobs, std::vector<int> sizes,
                     const sim::Options& options) {
  Watched watched;
  const StrategyPtr script = Script(std::move(sizes));
  const auto watch = [&](const Snapshot& snapshot, const Context& context) {
    watched.snapshots.push_back(snapshot);
    return script->Propose(snapshot, context);
  };
  watched.score = sim::Simulate(jobs, MakeStrategy(watch), options).value();
  return watched;
}

}  // namespace bellows::small_pool
