// What a host calls to keep a journal, and the journals that releases have written.

#include "bellows/control/journal.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <memory>
#include <sstream>
#include <string>
#include <utility>

#include "bellows/config/config.h"
#include "bellows/control/controller.h"
#include "bellows/control/quota.h"
#include "bellows/fleet/fleet.h"
#include "bellows/strategy/backlog.h"
#include "bellows/testing/fake_pool.h"
#include "bellows/testing/journal_replay.h"

namespace compat::journal {

namespace fs = std::filesystem;
using namespace bellows;
using namespace bellows::testing;
using namespace std::chrono_literals;

const fs::path kJournals = BELLOWS_SOURCE_DIR "/tests/compat/journals";

TEST(CompatJournal, KeepsItsNames) {
  const JournalOptions defaults;
  EXPECT_EQ(defaults.max_bytes, 1 << 30);
  EXPECT_FALSE(defaults.file_bytes);
  EXPECT_FALSE(PoolOptions().journal);
  EXPECT_FALSE(FleetOptions().journal);
  const absl::StatusOr<std::shared_ptr<Journal>> journal =
      Journal::Open({.path = "/dev/null", .max_bytes = 65536, .file_bytes = 4096});
  EXPECT_EQ(journal.value()->Flush(), absl::OkStatus());
  EXPECT_EQ(Name(Event::Kind::kJournalDropped), "journal_dropped");

  const JournalSpan span = {
      .pool = "instances", .from = WallTime(), .until = JournalSpan::Bound(Duration(30s))};
  const JournalReplay replay = ReplayJournal(
      kJournals / "format-1.jsonl", [] { return Fixed(0); }, span);
  EXPECT_EQ(replay.status, absl::OkStatus());
  EXPECT_EQ(replay.rounds, 2);
  EXPECT_EQ(replay.differing, 2);
  EXPECT_EQ(replay.skipped, 0);
  EXPECT_NE(replay.first_difference, "");
  EXPECT_THAT(replay.warnings, ::testing::IsEmpty());
  EXPECT_THAT(replay, Not(DecidesAsRecorded()));
}

TEST(CompatJournal, ReplaysWithDefaults) {
  const JournalReplay replay = ReplayJournal(kJournals / "format-1.jsonl");
  EXPECT_EQ(replay.rounds, 56);
  std::ostringstream text;
  text << replay;
  EXPECT_NE(text.str(), "");
}

TEST(CompatJournal, KeepsItsStatusCode) {
  const fs::path path = ::testing::TempDir() + "bellows-compat-journal-" + std::to_string(getpid());
  std::ofstream(path) << "no journal\n";
  EXPECT_EQ(Journal::Open({.path = path}).status().code(), absl::StatusCode::kFailedPrecondition);
  fs::remove(path);
}

// Leaves no field of a snapshot at its default.
void AddOddities(Snapshot& pool) {
  pool.signals = {{"not\xffutf8", std::numeric_limits<double>::quiet_NaN(), 1ns},
                  {"\"é\"\n", -std::numeric_limits<double>::infinity()}};
  pool.instances.push_back(
      {"theirs", InstanceState::kDraining, 3, 2, false, 7, 9s, "l", {{"cpu", 1}}, 1h, "z", true});
  pool.load = {2, 5, 1, 1500ms, LoadTotals{999, 99, 1, 97, 1h, 1min, 1}, 3s, 1, true};
  pool.data_floor_instances = 1;
  pool.ceiling_instances = 9;
  pool.paused = Paused::kShrinking;
  pool.unsettled = pool.standby = pool.shows_every_resize = true;
}

template <typename Pool>
void RecordPool(const std::shared_ptr<Journal>& journal, const std::string& name,
                const std::string& text, Duration each_part = 30s) {
  Config config = BuildConfig(Settings::FromText(text).value()).value();
  config.pool.name = name;
  config.pool.journal = journal;
  config.pool.quota = Quota::Create({.limit = 6}).value();
  const auto pool = std::make_shared<Pool>(FakePoolOptions{.instances = 2, .boot_time = 20s});
  const auto controller = Controller::Create(config.pool, std::move(config.strategy), pool).value();
  pool->SetSignal({.name = "memory", .value = 0.9});
  pool->SetDemand(8);
  pool->Inject(Call::kLaunch, Fault::kLostReply);
  RunFor(*controller, *pool, each_part);
  if (each_part == 30s) return;
  pool->Inject(Call::kObserve, Fault::kError);
  pool->SetDemand(0);
  ASSERT_EQ(controller->Update(config.pool, Backlog({.idle_timeout = 30s})), absl::OkStatus());
  RunFor(*controller, *pool, each_part);
  pool->EditSnapshots(AddOddities);
  RunFor(*controller, *pool, 30s);
}

// Two pools on one quota, of which one has a broken instance and a queue that is stuck.
void RecordNeighbours(const std::shared_ptr<Journal>& journal) {
  Config config = BuildConfig(Settings::FromText(R"(
      strategy = target
      interval = 1min
      min_instances = 3
      unready_timeout = 1min
      target.shrink.window = 1min
      target.shrink.select = disabled
      ceiling.window.c.limit = 9
      ceiling.window.c.hours = 00:01-02:00
      ceiling.window.c.days_of_month = 5
      ceiling.window.c.except_dates = 2026-12-05)")
                                  .value())
                      .value();
  config.pool.name = "troubled";
  config.pool.journal = journal;
  config.pool.quota = Quota::Create({.limit = 6}).value();
  const auto pool = std::make_shared<FakeInstancePool>(FakePoolOptions{.instances = 2});
  const auto troubled = Controller::Create(config.pool, std::move(config.strategy), pool).value();
  const auto other = std::make_shared<FakePool>();
  const auto neighbour =
      Controller::Create({.name = "neighbour", .quota = config.pool.quota, .journal = journal},
                         Fixed(1), other)
          .value();
  pool->Add({.id = "sick", .state = InstanceState::kUnready});
  pool->EditSnapshots([](Snapshot& snapshot) {
    snapshot.load = Load{.queued = 9, .totals = LoadTotals{.arrivals = 9}};
  });
  RunFor(*troubled, *pool, 1min);
  neighbour->Tick(pool->now());
  RunFor(*troubled, *pool, 4min);
}

void Record(const fs::path& path) {
  const auto journal = Journal::Open({.path = path}).value();
  RecordPool<FakeInstancePool>(journal, "instances", "spare.instances = 3", 3min);
  RecordPool<FakePool>(journal, "count", "strategy = burst\nscale_to_zero.idle_timeout = 1h", 3min);
  RecordPool<FakePool>(journal, "adaptive", "strategy = adaptive\nadaptive.time_zone = Asia/Tokyo");
  RecordPool<FakePool>(journal, "others",
                       "strategy = target, watermark, schedule, fixed\n"
                       "fixed.instances = 1\naligned.units = 12\nrate_limit.grow_instances = 2\n"
                       "stabilize.shrink_window = 1min\ntarget.grow.policies = 1 per 1min\n"
                       "schedule.window.w.instances = 9\nschedule.window.w.hours = 00:00-01:30\n"
                       "schedule.window.w.dates = 2026-01-01..2026-01-31\n"
                       "ceiling.window.c.limit = 3\nceiling.window.c.days = mon");
  RecordNeighbours(journal);
}

// With BELLOWS_RECORD_JOURNAL set, it first writes a journal of that name.
TEST(CompatJournal, OfEveryFormatIsReplayed) {
  if (const char* name = std::getenv("BELLOWS_RECORD_JOURNAL")) Record(kJournals / name);
  int replayed = 0;
  for (const auto& entry : fs::directory_iterator(kJournals)) {
    const fs::path& journal = entry.path();
    for (const char* pool : {"instances", "count", "others"}) {
      EXPECT_THAT(ReplayJournal(journal, nullptr, {.pool = pool}), DecidesAsRecorded()) << journal;
    }
    // A later release of `adaptive` may choose other sizes.
    EXPECT_EQ(ReplayJournal(journal, nullptr, {.pool = "adaptive"}).rounds, 2) << journal;
    ++replayed;
  }
  EXPECT_GT(replayed, 0);
}

TEST(CompatJournal, OfPoolsOnOneQuotaIsReplayed) {
  for (const char* pool : {"troubled", "neighbour"}) {
    EXPECT_THAT(ReplayJournal(kJournals / "1.1.0.jsonl", nullptr, {.pool = pool}),
                DecidesAsRecorded());
  }
}

}  // namespace compat::journal
