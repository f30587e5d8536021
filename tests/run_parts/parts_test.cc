#include <string>
#include <utility>
#include <vector>

#include "kubernetes/support.h"
#include "run/file_watch.h"
#include "run/pods.h"
#include "run/run.h"
#include "run/run_file.h"
#include "run/state_store.h"

namespace bellows::run_parts_test {

using namespace std::chrono_literals;
using namespace kubernetes_support;
using namespace run;
using Changes = std::vector<CostChange>;

constexpr InstanceState kReady = InstanceState::kReady;
constexpr int kIdle = -1'000'000;

TEST(DeletionCosts, OnlyTheLeastBusyPodsAreMarked) {
  const std::vector<Pod> pods = {
      {"full", kReady, 0, 4}, {"idle", kReady, 0, 0}, {"half", kReady, 0, 2}};
  EXPECT_EQ(CostChanges(pods, 2), Changes({{"idle", kIdle}}));
  EXPECT_EQ(CostChanges(pods, 1), Changes({{"idle", kIdle}, {"half", kIdle + 2}}));
  EXPECT_EQ(CostChanges(pods, 4), Changes());
}

TEST(DeletionCosts, AnOldMarkIsKeptOnAnIdlePodAndTakenOffABusyOne) {
  EXPECT_EQ(CostChanges({{"a", kReady, 0, 0}, {"b", kReady, kIdle, 0}}, 1), Changes());
  EXPECT_EQ(CostChanges({{"a", kReady, 0, 0}, {"b", kReady, kIdle, 1}}, 1),
            Changes({{"a", kIdle}, {"b", std::nullopt}}));
}

TEST(DeletionCosts, PodsThatGoAnywayAndOthersCostsAreAllowedFor) {
  EXPECT_EQ(CostChanges({{"idle", kReady}, {"old", InstanceState::kDraining}}, 1), Changes());
  EXPECT_EQ(CostChanges({{"idle", kReady}, {"new", InstanceState::kBooting}}, 1),
            Changes({{"new", kIdle}}));
  EXPECT_EQ(CostChanges({{"kept", kReady, 100, 0}, {"busy", kReady, 0, 1}}, 1),
            Changes({{"busy", kIdle + 1}}));
  EXPECT_EQ(CostChanges({{"idle", kReady}, {"doomed", kReady, -5, 1}}, 1), Changes());
}

// A change here would leave the state in users' clusters behind.
TEST(StateMaps, KeepTheirNames) {
  EXPECT_EQ(StateMapName("bellows", "web.eu-1"), "bellows-state-web.eu-1");
  EXPECT_EQ(StateMapName("bellows", "A"), "bellows-state-af63fc4c860222ec");
}

TEST(StateMaps, RefuseWhatAConfigMapCannotHold) {
  StateStore store(Must(internal::ApiClient::Create({.server = "http://127.0.0.1:1"})), "bellows");
  EXPECT_THAT(store.Save("web", std::string(1'000'001, 'x'), Time::min()),
              Fails(absl::StatusCode::kOutOfRange, "the limit is 1000000"));
}

absl::StatusOr<RunFile> Read(const std::string& text) {
  return ReadRunFile(Must(Settings::FromText(text, "f")), "shop");
}

constexpr const char* kServer = "host.prometheus.url = http://127.0.0.1\n";

TEST(RunFiles, APoolIsADryRunOnItsNamesakeThatStaysAboveZero) {
  const RunFile file =
      Must(Read("[pool web]\n[pool Night Jobs]\nhost.workload = jobs\n"
                "host.namespace = ops\nmin_instances = 0\ndry_run = false"));
  const PoolSpec& web = file.pools.at("web");
  EXPECT_EQ(web.WorkloadText(), "shop/deployments/web");
  EXPECT_TRUE(web.dry_run && !web.workload.scale_to_zero);
  const PoolSpec& jobs = file.pools.at("Night Jobs");
  EXPECT_EQ(jobs.WorkloadText(), "ops/deployments/jobs");
  EXPECT_TRUE(!jobs.dry_run && jobs.workload.scale_to_zero);
}

TEST(RunFiles, AnEmptyValueTakesADefaultQueryAway) {
  const RunFile file = Must(
      Read(kServer + std::string("host.busy_slots.query = x\nhost.signal.a.query = y\n[pool web]\n"
                                 "host.busy_slots.query =\nhost.busy_slots.pod_query = z\n"
                                 "host.signal.a.query =")));
  EXPECT_EQ(file.pools.at("web").queries.busy_slots.text, "z");
  EXPECT_TRUE(file.pools.at("web").queries.signals.empty());
}

TEST(RunFiles, NameWhatIsWrong) {
  const std::string pool = kServer + std::string("[pool web]\n");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"max_instances = 3", "no [pool NAME]"},
      {pool + "[template]", "no pool from a [template]"},
      {pool + "host.queue.query = x", "did you mean \"host.queued.query\""},
      {pool + "host.queued.query = sum(x #y)", "line 3: host.queued.query is \"sum(x\""},
      {pool + "host.queued.query = x\nhost.queued.pod_query = x", "are both set"},
      {pool + "host.workload = deployment/web", "line 3: host.workload"},
      {pool + "host.resource = Deployment", "a plural in lower case"},
      {pool + "max_instance_age = 1d", "max_instance_age"},
      {pool + "[pool other]\nhost.workload = web", "both have the workload shop/deployments/web"},
      {pool + "strategy = watermark", "there is no host.signal.memory.query"},
      {pool + "strategy = burst\nsignal = Q-Depth\nhost.signal.Q-Depth.query = x",
       "must be written \"q_depth\""},
      {"[pool Web]", "set host.workload"},
      {"[pool web]\nhost.queued.query = x", "no host.prometheus.url"}};
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(Read(text).status(), Fails(absl::StatusCode::kInvalidArgument, cause)) << text;
  }
}

TEST(RunFiles, AreToldFromOtherFleets) {
  const auto is_ours = [](const std::string& text) {
    return IsRunFile(Must(Settings::FromText(text)));
  };
  EXPECT_TRUE(is_ours("[host]\nprometheus.url = x\n[pool a]"));
  EXPECT_TRUE(is_ours("[pool a]\nHost.Busy-Slots.Pod-Query = x"));
  EXPECT_FALSE(is_ours("[pool a]\nhost.workload = x\nhost.query = select 1"));
}

TEST(FileWatches, TakeAChangeOnceItHasStoodStill) {
  const TempFolder folder;
  FileWatch watch(folder.Write("file", "old"));
  EXPECT_EQ(Must(watch.Read()), "old");
  Time now{};
  const auto look = [&] { return watch.Changed(now += 1s); };
  EXPECT_FALSE(look());
  folder.Write("file", "ne");
  EXPECT_FALSE(look());
  folder.Write("file", "new");
  EXPECT_FALSE(look());
  EXPECT_TRUE(look());
  EXPECT_EQ(Must(watch.taken()), "new");
  EXPECT_FALSE(look());
}

}  // namespace bellows::run_parts_test
