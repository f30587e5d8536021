// The state folders that releases have saved, and what their pools must still remember.
// Only ever add to this file: it stands for programs that were written against a release.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "bellows/fleet/fleet.h"
#include "bellows/testing/fake_pool.h"
#include "bellows/testing/recording_sink.h"

namespace compat::saved_fleet {

namespace fs = std::filesystem;
using namespace bellows;
using namespace bellows::testing;
using namespace std::chrono_literals;

const fs::path kStates = BELLOWS_SOURCE_DIR "/tests/compat/state";
constexpr Duration kRecorded = 2h;

constexpr std::string_view kFile = R"(
    interval = 1min
    [quota]
    limit = 100
    [template]
    grow_cooldown = 1d
    [pool late]
    strategy = adaptive
    max_instances = 2
    [pool sick]
    strategy = fixed
    fixed.instances = 3
    unready_timeout = 125min
    max_instance_age = 1d
    billing_period = 1h)";

class Host {
 public:
  Host(const fs::path& folder, Duration start) {
    for (const char* name : {"late", "sick", "Tenant 1", "leaving"}) {
      pools_[name] = std::make_shared<FakeInstancePool>(FakePoolOptions{.instances = 2});
      pools_[name]->Advance(start);
    }
    pool("sick").Add({.id = "unready", .state = InstanceState::kUnready});
    pool("Tenant 1").SetDemand(50);
    pool("leaving").Submit(1, 100h);
    const auto make_pool = [this](const PoolOptions& options, Keys& /*keys*/) -> AnyPoolAccessor {
      return pools_.at(options.name);
    };
    fleet_ = Fleet::Create(Settings::FromText(kFile).value(),
                           {.make_pool = make_pool, .state_folder = folder, .sink = sink_})
                 .value();
  }

  void Run(Duration duration) {
    for (Duration passed{}; passed < duration; passed += 1min) {
      for (const std::string& name : fleet_->names()) fleet_->Find(name)->Tick(pool(name).now());
      for (const auto& [name, each] : pools_) each->Advance(1min);
    }
  }

  Fleet& fleet() { return *fleet_; }
  FakeInstancePool& pool(const std::string& name) { return *pools_.at(name); }
  RoundReport Last(const std::string& name) { return fleet_->Find(name)->last_report().value(); }
  std::size_t Events(Event::Kind kind) const { return sink_->events(kind).size(); }

 private:
  std::map<std::string, std::shared_ptr<FakeInstancePool>> pools_;
  std::shared_ptr<RecordingSink> sink_ = std::make_shared<RecordingSink>();
  std::unique_ptr<Fleet> fleet_;
};

void Record(const fs::path& folder) {
  fs::remove_all(folder);
  Host host(folder, 0s);
  ASSERT_TRUE(host.fleet().Ensure("Tenant 1").ok() && host.fleet().Ensure("leaving").ok());
  host.pool("late").SetDemand(9);
  host.Run(kRecorded - 1min);
  ASSERT_EQ(host.fleet().Retire("leaving"), absl::OkStatus());
  host.Run(1min);
  ASSERT_EQ(host.fleet().Stop(), absl::OkStatus());
}

void ExpectMemory(Host& host) {
  EXPECT_THAT(host.fleet().warnings(), ::testing::IsEmpty());
  ASSERT_THAT(host.fleet().names(),
              ::testing::UnorderedElementsAre("late", "sick", "Tenant 1", "leaving"));
  host.Run(10min);
  EXPECT_EQ(host.Events(Event::Kind::kMemoryDropped), 0U);
  // None of these holds after a cold start.
  EXPECT_LT(host.Last("late").decision.objective.value().budget_left.value(), 0);
  EXPECT_EQ(host.Events(Event::Kind::kBroken), 1U);
  EXPECT_EQ(host.pool("Tenant 1").size(), 2);
  EXPECT_EQ(host.Last("leaving").status.max_instances, 0);
}

// With BELLOWS_RECORD_STATE set, it first writes this release's folder.
TEST(CompatState, OfEveryReleasesFleetIsRestored) {
  if (const char* release = std::getenv("BELLOWS_RECORD_STATE"))
    Record(kStates / release / "fleet");
  const fs::path copy = ::testing::TempDir() + "bellows-compat-fleet-" + std::to_string(getpid());
  int restored = 0;
  for (const auto& release : fs::directory_iterator(kStates)) {
    if (!fs::exists(release.path() / "fleet")) continue;
    SCOPED_TRACE(release.path());
    fs::copy(release.path() / "fleet", copy);
    {
      Host host(copy, kRecorded);
      ExpectMemory(host);
    }
    fs::remove_all(copy);
    ++restored;
  }
  EXPECT_GT(restored, 0);
}

}  // namespace compat::saved_fleet
