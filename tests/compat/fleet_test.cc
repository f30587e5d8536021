// The API of fleet/, its keys and its files.
// Only ever add to this file: it stands for programs that were written against a release.

#include "bellows/fleet/fleet.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>

#include "bellows/rules/time_window.h"
#include "bellows/testing/fake_pool.h"

namespace compat::fleet {

using namespace bellows;
using namespace std::chrono_literals;

constexpr std::string_view kFile = R"(
    host.image = old
    [quota]
    limit = 9
    time_zone = UTC
    window.w.limit = 7
    window.w.days = mon
    window.w.hours = 00:00-01:00
    window.w.days_of_month = 5
    window.w.dates = 2026-01-05
    window.w.except_dates = none
    [template]
    [pool a]
    [pool.b])";

std::string Image(Keys& keys) {
  std::string image;
  keys.Declare("image", image, "What an instance runs.");
  return image;
}

absl::StatusOr<AnyPoolAccessor> MakePool(const PoolOptions& pool, Keys& /*host_keys*/) {
  if (pool.name == "a") return std::make_shared<bellows::testing::FakePool>();
  return std::make_shared<bellows::testing::FakeInstancePool>();
}

TEST(CompatFleet, KeepsEveryMethod) {
  Settings settings = Settings::FromText(kFile).value();
  settings.Overlay(Settings(std::map<std::string, std::string>{{"pool.a.host.image", "new"}}));
  const FleetOptions options = {MakePool, "", 1min, nullptr, Image, StrategyRegistry()};
  const std::unique_ptr<Fleet> fleet = Fleet::Create(settings, options).value();
  std::string image;
  const auto read = [&](Keys& keys) { image += Image(keys); };
  EXPECT_TRUE(Fleet::ReadHostKeys(settings, read).ok() && fleet->ReadHostKeys("a", read).ok());
  EXPECT_EQ(image, "oldnew");
  EXPECT_TRUE(fleet->Reload(settings).ok() && fleet->warnings().empty());
  EXPECT_TRUE(fleet->Ensure("c").ok() && fleet->Retire("c").ok() && fleet->Wake("a").ok());
  EXPECT_EQ(fleet->names(), (std::vector<std::string>{"a", "b", "c"}));
  EXPECT_TRUE(fleet->NextDue().has_value());
  EXPECT_EQ(fleet->RunDue(bellows::testing::FakePool().now()), 3);
  EXPECT_EQ(fleet->Find("a")->last_report().value().decision.quota.value().limit, 7);
  EXPECT_TRUE(fleet->Start({.max_threads = 1}).ok() && fleet->Stop().ok());
}

TEST(CompatFleet, StartsWithDefaults) {
  const absl::StatusOr<std::unique_ptr<Fleet>> fleet =
      Fleet::Create(Settings::FromText("[pool a]").value(), {.make_pool = MakePool});
  EXPECT_EQ(fleet.value()->Start(), absl::OkStatus());
  EXPECT_EQ(fleet.value()->Ensure("b").code(), absl::StatusCode::kNotFound);
}

// The samples are of a pool from the template and of one that is retiring.
TEST(CompatFleet, OpensItsFiles) {
  const std::filesystem::path folder =
      ::testing::TempDir() + "bellows-compat-" + std::to_string(getpid());
  std::filesystem::copy(BELLOWS_SOURCE_DIR "/tests/compat/fleet_state", folder);
  const auto fleet =
      Fleet::Create(Settings::FromText("[template]").value(), {.make_pool = MakePool,
                                                               .state_folder = folder,
                                                               .save_interval = 1s,
                                                               .sink = nullptr,
                                                               .declare_host_keys = Image,
                                                               .registry = {}})
          .value();
  EXPECT_EQ(fleet->warnings(), std::vector<std::string>());
  EXPECT_EQ(fleet->Find("Acme Inc.")->options().max_instances, 100);
  EXPECT_EQ(fleet->Find("gone")->options().max_instances, 0);
  EXPECT_EQ(fleet->Find("gone")->interval(), 7s);
  EXPECT_TRUE(fleet->Stop().ok());
  std::filesystem::remove_all(folder);
}

static_assert(std::is_same_v<decltype(TimeWindow::days_of_month), std::vector<std::chrono::day>>);

static_assert(
    std::is_same_v<decltype(FleetOptions::on_retired), std::function<void(std::string_view)>>);

}  // namespace compat::fleet
