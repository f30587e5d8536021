// The API of config/, every key, and the state that releases have saved.
// Only ever add to this file: it stands for programs that were written against a release.

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "bellows/config/amoro.h"
#include "bellows/config/config.h"
#include "bellows/config/keys.h"
#include "bellows/config/registry.h"
#include "bellows/config/settings.h"
#include "bellows/config/values.h"
#include "bellows/control/state_file.h"
#include "bellows/testing/fake_pool.h"
#include "compat/enums.h"

namespace compat::config {

using namespace bellows;
using namespace std::chrono_literals;

constexpr const char* kEveryKey = BELLOWS_SOURCE_DIR "/tests/compat/every_key.conf";
constexpr const char* kStates = BELLOWS_SOURCE_DIR "/tests/compat/state";

struct PinnedKey {
  std::string default_value;
  std::string choices;
};

std::map<std::string, PinnedKey> PinnedKeys() {
  std::map<std::string, PinnedKey> keys;
  std::ifstream file(kEveryKey);
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::string comment = line.substr(line.find("# ") + 2);
    const std::pair<std::string, std::string> parts = absl::StrSplit(comment, " | ");
    keys[line.substr(0, line.find(' '))] = {parts.first, parts.second};
  }
  return keys;
}

TEST(CompatKeys, AreAllStillReadWithAllTheirWords) {
  const absl::StatusOr<Config> config = LoadConfig(kEveryKey);
  ASSERT_TRUE(config.ok()) << config.status();
  std::map<std::string, PinnedKey> pinned = PinnedKeys();
  for (const KeyInfo& key : config->keys) {
    EXPECT_EQ(key.origin, KeyOrigin::kUser) << key.key;
    EXPECT_EQ(absl::StrJoin(key.choices, " "), pinned[key.key].choices) << key.key;
  }
}

TEST(CompatKeys, AreThoseOfTheReferenceWithTheSameDefaults) {
  std::map<std::string, PinnedKey> pinned = PinnedKeys();
  const std::vector<std::string> rows = absl::StrSplit(KeyReference(), '\n');
  for (const std::string& row : rows) {
    if (!row.starts_with("| `")) continue;
    std::vector<std::string> cells = absl::StrSplit(row.substr(2), " | ");
    for (std::string& cell : cells) std::erase(cell, '`');
    const auto key = pinned.extract(absl::AsciiStrToLower(cells.at(0)));
    ASSERT_TRUE(key) << "add " << cells[0] << " to " << kEveryKey;
    EXPECT_EQ(cells.at(1), key.mapped().default_value) << cells[0];
  }
  for (const auto& gone : pinned) ADD_FAILURE() << gone.first << " has left the reference";
}

// A host with every strategy that has memory, under every combinator.
template <typename Pool>
struct Host {
  explicit Host(const std::string& strategy) {
    Config config = BuildConfig(Settings({{"strategy", strategy + ", fixed"},
                                          {"fixed.instances", "1"},
                                          {"spare.instances", "1"},
                                          {"aligned.units", "64"},
                                          {"stabilize.shrink_window", "1min"},
                                          {"scale_to_zero.idle_timeout", "1h"},
                                          {"rate_limit.grow_instances", "4"}}))
                        .value();
    config.pool.launch_id_seed = 1;
    pool->SetSignal({.name = "memory", .value = 0.9});
    pool->SetDemand(20);
    controller = Controller::Create(config.pool, std::move(config.strategy), pool).value();
  }

  std::shared_ptr<Pool> pool =
      std::make_shared<Pool>(bellows::testing::FakePoolOptions{.instances = 2, .boot_time = 1min});
  std::unique_ptr<Controller> controller;
};

// With BELLOWS_RECORD_STATE set, it first writes this release's file.
template <typename Pool>
void RestoreEveryRelease(const std::string& strategy, const std::string& kind) {
  const std::string name = strategy + "-" + kind + ".state";
  if (const char* release = std::getenv("BELLOWS_RECORD_STATE")) {
    const Host<Pool> host(strategy);
    RunFor(*host.controller, *host.pool, 2min);
    const std::filesystem::path folder = std::filesystem::path(kStates) / release;
    std::filesystem::create_directories(folder);
    ASSERT_EQ(WriteStateFile(folder / name, host.controller->Save().value()), absl::OkStatus());
  }
  int restored = 0;
  for (const auto& folder : std::filesystem::directory_iterator(kStates)) {
    const absl::StatusOr<std::string> state = ReadStateFile(folder.path() / name);
    if (absl::IsNotFound(state.status())) continue;
    const Host<Pool> host(strategy);
    EXPECT_EQ(host.controller->Restore(state.value()), absl::OkStatus()) << folder.path() / name;
    EXPECT_NE(host.controller->Tick(host.pool->now()).cause.reason, Reason::kError) << name;
    ++restored;
  }
  EXPECT_GT(restored, 0) << "no release has recorded " << name;
}

TEST(CompatState, OfEveryReleaseIsRestored) {
  for (const char* strategy : {"backlog", "target", "burst", "watermark", "adaptive"}) {
    RestoreEveryRelease<bellows::testing::FakePool>(strategy, "count");
  }
  RestoreEveryRelease<bellows::testing::FakeInstancePool>("backlog", "instances");
}

StrategyPtr DeclareEveryType(Keys& keys) {
  const Keys::Help help = "Help.";
  const KeyRange range = {.least = 0, .most = 99, .above_least = false};
  bool flag = false;
  std::string text;
  keys.Declare("flag", flag, help);
  keys.Declare("text", text, help);
  int count = 0;
  const auto declare = [&](auto value) {
    keys.Declare("plain" + std::to_string(++count), value, help);
    keys.Declare("ranged" + std::to_string(count), value, help, range);
  };
  declare(1);
  declare(std::int64_t{1});
  declare(1.0);
  declare(Duration(1s));
  declare(std::optional<int>());
  declare(std::optional<std::int64_t>());
  declare(std::optional<double>());
  declare(std::optional<Duration>());
  keys.DeclareChoice("choice", count, help, {{"many", count}, {"two", 2}});
  keys.DeclareParsed("parsed", "a", help, "any", [](std::string_view value) {
    return absl::StatusOr<std::string>(std::string(value));
  });
  keys.Require("text");
  keys.DeclareGroups(
      "group", [&](std::string_view /*name*/, Keys& group) { group.Declare("flag", flag, help); });
  return Fixed(count);
}

TEST(CompatConfig, CustomStrategies) {
  static_assert(InOrder({KeyType::kText, KeyType::kFlag, KeyType::kChoice, KeyType::kInteger,
                         KeyType::kNumber, KeyType::kDuration}));
  static_assert(InOrder({KeyOrigin::kDefault, KeyOrigin::kHostDefault, KeyOrigin::kUser}));
  const StrategyFactory factory = DeclareEveryType;
  const StrategyRegistry::Entry entry = {.name = "mine", .summary = "Mine.", .factory = factory};
  StrategyRegistry registry;
  ASSERT_EQ(registry.Add(entry.name, entry.summary, entry.factory), absl::OkStatus());
  EXPECT_EQ(registry.entries().back().name, "mine");
  const KeyInfo expected = {.key = "mine.flag",
                            .section = "mine",
                            .type = KeyType::kFlag,
                            .help = "Help.",
                            .allowed = "true or false",
                            .range = KeyRange{},
                            .choices = std::vector<std::string>{},
                            .required = false,
                            .default_value = "false",
                            .value = "false",
                            .origin = KeyOrigin::kDefault};
  EXPECT_EQ(registry.KeysOf("mine").value().at(0).key, expected.key);
  EXPECT_NE(KeyReference(registry).find(expected.key), std::string::npos);
  EXPECT_EQ(BuildConfig(Settings({{"strategy", "mine"}, {"text", "a"}}), registry).status(),
            absl::OkStatus());
  EXPECT_EQ(LoadConfig(kEveryKey, registry).status(), absl::OkStatus());
}

TEST(CompatConfig, SettingsAndValues) {
  static_assert(kMaxConfigBytes >= std::size_t{1024} * 1024 && kMaxConfigKeys >= 2000);
  static_assert(InOrder({ConfigDetail::kEveryKey, ConfigDetail::kSetKeys}));
  Settings settings;
  settings = Settings::FromText("idle-timeout: 1h30m", "pool.conf").value();
  settings.Set("max_instances", "40");
  settings.SetDefault("min_instances", "2");
  Config built = BuildConfig(settings).value();
  const Config config = {
      .pool = built.pool, .strategy = std::move(built.strategy), .keys = built.keys};
  for (const std::string& text : {ConfigText(config), ConfigText(config, ConfigDetail::kSetKeys)}) {
    EXPECT_EQ(BuildConfig(Settings::FromText(text).value()).value().pool.min_instances, 2);
  }
  EXPECT_EQ(Settings::FromFile(kEveryKey).status(), absl::OkStatus());
  EXPECT_EQ(ParseDuration(DurationText(90min)).value(), 90min);
  EXPECT_EQ(ParseQuantity("2Ki").value(), 2048);
  EXPECT_EQ(ParseKubernetesMilli("1.5").value(), 1500);
}

TEST(CompatConfig, OtherFormsOfDatesAndTimes) {
  const auto read = [](const std::string& dates, const std::string& hours) {
    const Config config = BuildConfig(Settings({{"ceiling.window.w.limit", "1"},
                                                {"ceiling.window.w.dates", dates},
                                                {"ceiling.window.w.hours", hours}}))
                              .value();
    const TimeWindow& when = config.pool.ceiling.windows.at(0).when;
    return std::tuple(when.dates.at(0).first, when.start, when.end);
  };
  for (const char* date : {"2026-12-24", "24.12.2026", "12/24/2026", "24 Dec 2026"}) {
    EXPECT_TRUE(read(date, "6am-10pm") == std::tuple(2026y / 12 / 24, 6h, 22h)) << date;
  }
}

TEST(CompatConfig, AmoroProperties) {
  using Kind = AmoroError::Kind;
  static_assert(
      InOrder({Kind::kBadFlag, Kind::kBadInteger, Kind::kBadDuration, Kind::kExternalPool,
               Kind::kMaxRequired, Kind::kMinNegative, Kind::kMaxBelowMin, Kind::kMaxAboveLimit,
               Kind::kUnitBelowOne, Kind::kUnitAboveMax, Kind::kFloorUnreachable,
               Kind::kIdleTooShort, Kind::kNotPositive, Kind::kSustainedAboveHalfIdle}));
  const AmoroError error = {.kind = Kind::kBadFlag, .key = "enabled", .message = "Wrong."};
  AmoroImport group = {.enabled = false,
                       .pool = PoolOptions{},
                       .backlog = BacklogOptions{},
                       .errors = {error},
                       .warnings = {"Old."}};
  EXPECT_FALSE(group.status().ok());
  const std::map<std::string, std::string> properties = {
      {"dynamic-allocation.enabled", "true"},
      {"dynamic-allocation.min-parallelism", "2"},
      {"dynamic-allocation.max-parallelism", "8"},
      {"dynamic-allocation.executor-parallelism", "2"},
      {"dynamic-allocation.scheduler-backlog-timeout", "1min"},
      {"dynamic-allocation.sustained-backlog-timeout", "30s"},
      {"dynamic-allocation.executor-idle-timeout", "5min"},
      {"dynamic-allocation.scale-down-cooldown", "1min"},
      {"dynamic-allocation.drain-timeout", "15min"}};
  group = ImportAmoro(properties);
  EXPECT_TRUE(group.status().ok() && group.warnings.empty() && group.pool.max_slots == 8);
  EXPECT_EQ(ImportAmoro(properties, AmoroOptions{.external = true}).errors.at(0).kind,
            Kind::kExternalPool);
}

}  // namespace compat::config
