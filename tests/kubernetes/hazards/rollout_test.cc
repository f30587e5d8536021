#include "adapters/kubernetes/rollout.h"

#include "bellows/adapters/kubernetes/workload.h"
#include "bellows/control/planner.h"
#include "bellows/strategy/target.h"
#include "bellows/strategy/watermark.h"
#include "kubernetes/stub_server.h"
#include "kubernetes/support.h"

namespace bellows::kubernetes_rollout_test {

using namespace std::chrono_literals;
using namespace kubernetes_support;
using internal::RolloutWatch;
using internal::WorkloadStatus;

// Of a workload that asks for 20.
Snapshot See(RolloutWatch& watch, Duration at, int listed, const WorkloadStatus& status) {
  Snapshot snapshot = {.requested_instances = 20, .observed_instances = listed};
  watch.Apply(status, Time(at), snapshot);
  return snapshot;
}

// When a pool whose status never changes first leaves its size, and for which; unset if it stays.
std::optional<std::pair<Duration, int>> FirstResize(StrategyPtr strategy, int listed,
                                                    const WorkloadStatus& status, double memory) {
  Planner planner = Must(Planner::Create({.max_instances = 100}, std::move(strategy)));
  RolloutWatch watch;
  for (Duration at = 0s; at < 1h; at += 15s) {
    Snapshot snapshot = See(watch, at, listed, status);
    snapshot.signals = {{"memory", memory}};
    Plan plan;
    EXPECT_TRUE(planner.Next(snapshot, {.steady = Time(at)}, plan).ok());
    if (!plan.decision.holds()) return std::pair(at, plan.decision.target_instances);
  }
  return std::nullopt;
}

StrategyPtr MemoryTarget() {
  return Target(
      {.metrics = {{.signal = "memory", .kind = MetricKind::kAverageValue, .target = 0.8}}});
}

TEST(KubernetesRollout, APoolBelowItsTargetKeepsItsSizeWhileASurgeLasts) {
  const auto [at, size] =
      FirstResize(MemoryTarget(), 25, {.ready = 25, .outdated = 20}, 0.68).value();
  EXPECT_EQ(at, RolloutWatch::kPatience);
  EXPECT_LT(size, 20);
}

TEST(KubernetesRollout, ASurgeDoesNotDelayGrowth) {
  EXPECT_EQ(FirstResize(MemoryTarget(), 25, {.ready = 20, .outdated = 20}, 1.0),
            std::pair(Duration::zero(), 25));
}

TEST(KubernetesRollout, AStuckOneDoesNotStopGrowthForEver) {
  // The second is a kind that does not show its rollouts.
  for (const WorkloadStatus& stuck : {WorkloadStatus{.ready = 15, .outdated = 15}, {.ready = 15}}) {
    EXPECT_GT(FirstResize(MemoryTarget(), 25, stuck, 1.0).value().second, 20);
    EXPECT_GT(FirstResize(Watermark({.signal = "memory"}), 25, stuck, 1.0).value().second, 20);
  }
}

TEST(KubernetesRollout, OnlyFewerOldPodsThanEverAreProgress) {
  RolloutWatch watch;
  const auto holds = [&](Duration at, int outdated) {
    const Snapshot snapshot = See(watch, at, 25, {.ready = 15, .outdated = outdated});
    EXPECT_EQ(snapshot.ready_instances, 15);
    return snapshot.paused == Paused::kShrinking;
  };
  EXPECT_TRUE(holds(0min, 15));
  EXPECT_TRUE(holds(9min, 14));
  EXPECT_TRUE(holds(18min, 18));
  EXPECT_FALSE(holds(19min, 14));
  EXPECT_TRUE(holds(20min, 13));
  EXPECT_FALSE(holds(21min, 0));
  EXPECT_TRUE(holds(3h, 20));
}

TEST(KubernetesRollout, ANewTemplateIsNotStuckForWhatTheLastOneDid) {
  RolloutWatch watch;
  See(watch, 0min, 25, {.outdated = 15, .revision = 1});
  EXPECT_NE(See(watch, 11min, 25, {.outdated = 15, .revision = 1}).paused, Paused::kShrinking);
  EXPECT_EQ(See(watch, 12min, 25, {.outdated = 20, .revision = 2}).paused, Paused::kShrinking);
  EXPECT_NE(See(watch, 22min, 25, {.outdated = 20, .revision = 2}).paused, Paused::kShrinking);
}

TEST(KubernetesRollout, AWorkloadTooLargeToReadIsStillScaledAndPaused) {
  const StubServer server([](const std::string& request) {
    if (request.find("/scale") != std::string::npos) return Scale("2");
    if (request.find("PartialObjectMetadata") == std::string::npos) {
      return Http(200, std::string(3 << 20, ' '));
    }
    return Http(200,
                R"({"metadata":{"resourceVersion":"7","labels":{"bellows/paused":"growing"}}})");
  });
  const auto pool = Must(kubernetes::OpenWorkload(server.connection(), {.name = "web"}));
  const Snapshot snapshot = Must(Look(*pool));
  EXPECT_EQ(snapshot.paused, Paused::kGrowing);
  EXPECT_EQ(snapshot.ready_instances, std::nullopt);
}

TEST(KubernetesRollout, AReadyCountIsDroppedWithTheRightToReadIt) {
  int version = 0;
  const StubServer server([&](const std::string& request) {
    if (request.find("/scale") != std::string::npos) return Scale("2", ++version);
    return Http(version == 1 ? 200 : 403, R"({"metadata":{"resourceVersion":"1"}})");
  });
  const auto pool = Must(kubernetes::OpenWorkload(server.connection(), {.name = "web"}));
  EXPECT_EQ(Must(Look(*pool)).ready_instances, 0);
  EXPECT_EQ(Must(Look(*pool)).ready_instances, std::nullopt);
}

}  // namespace bellows::kubernetes_rollout_test
