#include "bench/quality/peers.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <chrono>
#include <vector>

#include "bellows/sim/shapes.h"

namespace bellows::quality::peers_test {

using namespace std::chrono_literals;
using ::testing::StartsWith;

const sim::Options kPool = {.pool = {.min_instances = 1, .max_instances = 40},
                            .boot_time = 15s,
                            .objective = {.wait = 10s, .late_share = 0.05},
                            .warm_up = 2min};

std::vector<sim::Job> Wave() {
  return sim::MakeJobs({.span = 30min,
                        .period = 30min,
                        .base_jobs_per_second = 0.05,
                        .peak_jobs_per_second = 0.3,
                        .mean_duration = 1min})
      .value();
}

// The least cost of those that meet the objective, with each number up to `most` in `pattern`.
sim::Millis CheapestOf(const char* pattern, int most) {
  const std::vector<sim::Job> jobs = Wave();
  sim::Millis least = sim::Millis::max();
  for (int n = 1; n <= most; ++n) {
    const sim::Score score = RunPeer(fmt::format(fmt::runtime(pattern), n), jobs, kPool).value();
    if (score.met) least = std::min(least, score.cost);
  }
  return least;
}

TEST(Peers, AnEmptyGridFindsTheBestFixedSize) {
  const Peer peer = TunePeers(Wave(), kPool, {}).value();
  EXPECT_THAT(peer.strategy, StartsWith("fixed:"));
  EXPECT_EQ(peer.score.cost, CheapestOf("fixed:instances={}", 40));
}

TEST(Peers, BisectionComesCloseToTryingEveryTarget) {
  const Peer peer = TunePeers(Wave(), kPool, {.hold_seconds = {60}}).value();
  EXPECT_THAT(peer.strategy, StartsWith("target:"));
  EXPECT_TRUE(peer.score.met);
  EXPECT_LE(peer.score.cost, 1.02 * CheapestOf("target:shrink.window=60s:target={}%", 120));
  EXPECT_EQ(RunPeer(peer.strategy, Wave(), kPool).value(), peer.score);
}

TEST(Peers, BacklogCompetesToo) {
  const Peer peer = TunePeers(Wave(), kPool, {.idle_timeout_seconds = {120}}).value();
  EXPECT_THAT(peer.strategy, StartsWith("backlog:"));
  EXPECT_TRUE(peer.score.met);
}

TEST(Peers, SaysSoIfThereIsNoneOrTheGridIsBad) {
  sim::Options small = kPool;
  small.pool.max_instances = 5;
  EXPECT_TRUE(absl::IsNotFound(TunePeers(Wave(), small, {}).status()));
  EXPECT_TRUE(absl::IsInvalidArgument(TunePeers({}, kPool, {}).status()));
  EXPECT_TRUE(absl::IsInvalidArgument(TunePeers(Wave(), kPool, {.hold_seconds = {-1}}).status()));
}

}  // namespace bellows::quality::peers_test
