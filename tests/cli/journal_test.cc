// `bellows explain` and `replay`, and a journal as the trace of `simulate`, `compare` and `tune`.

#include "bellows/control/journal.h"

#include <gmock/gmock.h>

#include <memory>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "bellows/strategy/adaptive.h"
#include "bellows/strategy/backlog.h"
#include "cli/command_runner.h"
#include "support/rig.h"

namespace bellows::cli_journal_test {

using namespace std::chrono_literals;
using command_runner::Finished;
using nlohmann::json;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::vector<std::string> Lines(const std::string& text) {
  return absl::StrSplit(text, '\n', absl::SkipEmpty());
}

class JournalCommand : public command_runner::CommandFixture {
 protected:
  std::shared_ptr<Journal> Open() const { return Journal::Open({.path = folder() / "j"}).value(); }

  // 40 rounds from midnight. Six jobs keep coming for 4 minutes, and the first resize fails.
  void RecordAPeak(const std::string& name = "etl") const {
    support::CountRig rig({.name = name, .max_instances = 4, .journal = Open()},
                          Backlog({.idle_timeout = 2min}), {.instances = 1, .boot_time = 20s});
    rig.pool->Inject(testing::Call::kResize, testing::Fault::kError);
    rig.pool->SetDemand(6);
    rig.RunFor(4min);
    rig.pool->SetDemand(0);
    rig.RunFor(6min);
  }

  // Two hours of jobs that last 20 s on average, and come four times as fast in every other half
  // hour. Returns the instance-seconds that the pool really had.
  template <typename Rig>
  double RecordWaves(StrategyPtr strategy) {
    Rig rig({.name = "etl", .slots_per_instance = 4, .interval = 10s, .journal = Open()},
            std::move(strategy),
            {.instances = 3, .slots_per_instance = 4, .boot_time = 45s, .late_after = 5s});
    if (edit) rig.pool->EditSnapshots(edit);
    std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
    double cost = 0;
    for (int second = 0; second < 7200; ++second) {
      if (second % 10 == 0) rig.Tick();
      const bool peak = second / 1800 % 2 == 1;
      for (int i = 0; i < 8; ++i) {
        if (random() % (peak ? 4 : 16) == 0) rig.pool->Submit(1, 1ms * (random() % 40'000));
      }
      cost += static_cast<double>(rig.pool->instances().size());
      rig.pool->Advance(1s);
    }
    rig.Tick();
    totals = rig.pool->load().totals.value();
    return cost;
  }

  void ExpectFailure(const std::string& arguments, int exit_code, const std::string& cause) const {
    const Finished finished = Bellows(arguments);
    EXPECT_EQ(finished.exit_code, exit_code) << arguments;
    EXPECT_THAT(finished.err, HasSubstr(cause)) << arguments;
  }

  std::function<void(Snapshot&)> edit;
  LoadTotals totals;
};

TEST_F(JournalCommand, ExplainListsEachChangeAndWhatFailed) {
  RecordAPeak();
  const Finished finished = Bellows("explain j");
  EXPECT_EQ(finished.exit_code, 0);
  EXPECT_EQ(finished.err, "");
  const std::vector<std::string> lines = Lines(finished.out);
  ASSERT_GT(lines.size(), 3);
  EXPECT_THAT(lines[0], AllOf(StartsWith("2026-01-05T00:0"), HasSubstr("etl  grow 1 -> 2: back")));
  EXPECT_THAT(lines[1], AllOf(StartsWith("  resize to 2: failed: "), EndsWith("(unavailable)")));
  EXPECT_THAT(lines.back(), HasSubstr("shrink"));

  const std::vector<json> changes = Json("explain j");
  ASSERT_EQ(changes.size(), lines.size() - 1);
  EXPECT_EQ(changes[0]["decision"]["target_instances"], 2);
  EXPECT_EQ(changes[0]["actions"][0]["outcome"]["code"], "unavailable");
  EXPECT_EQ(changes[1]["actions"][0]["outcome"]["code"], "ok");
}

TEST_F(JournalCommand, ExplainListsWhatChangedWithoutADecision) {
  {
    int wanted = 3;
    support::InstanceRig rig({.name = "etl", .journal = Open()}, support::Follow(wanted),
                             {.instances = 3});
    rig.RunFor(10min);
    wanted = 1;
    for (const char* id : {"i1", "i2"}) rig.pool->Crash(id);
    rig.RunFor(1min);
    rig.pool->Inject(testing::Call::kObserve, testing::Fault::kError, 5);
    rig.RunFor(5min);
  }
  EXPECT_THAT(Lines(Bellows("explain j").out),
              ElementsAre(HasSubstr("+0:10:00.000  etl  hold 1"),
                          AllOf(HasSubstr("i1"), EndsWith("; 1 more such")),
                          HasSubstr("+0:11:00.000  etl"), EndsWith("(unavailable)")));
}

TEST_F(JournalCommand, ExplainShowsOneRoundByAnyFormOfTime) {
  RecordAPeak();
  const std::string round = Bellows("explain j --at 2026-01-05T00:03:45Z").out;
  EXPECT_THAT(round, AllOf(StartsWith("2026-01-05T00:03:45.000Z +0:03:45.000  etl\n  seen "),
                           HasSubstr("load: 4 busy slots, 2 queued"), HasSubstr("\n  wanted "),
                           HasSubstr("bounds 0 to 4"), HasSubstr("\n  decided  hold 4"),
                           HasSubstr("\n  done     nothing")));
  for (const char* at : {"225s", "+0:03:45", "'2026-01-05 01:03:59+01:00'"}) {
    EXPECT_EQ(Bellows(std::string("explain j --at ") + at).out, round) << at;
  }
  EXPECT_EQ(Json("explain j --at 225s").at(0)["instances"].size(), 4);
  ExpectFailure("explain j --at 3h", 1, "they run from 2026-01-05T00:00:00");
  ExpectFailure("explain j --at yesterday", 2, "--at");
}

TEST_F(JournalCommand, PoolPicksOneOfSeveral) {
  RecordAPeak("etl");
  RecordAPeak("web");
  EXPECT_EQ(Bellows("replay j").out, "rounds=80 differing=0\n");
  EXPECT_EQ(Bellows("replay j --pool web").out, "rounds=40 differing=0\n");
  EXPECT_THAT(Bellows("explain j --pool web").out, AllOf(HasSubstr("web"), Not(HasSubstr("etl"))));
  EXPECT_EQ(Json("simulate j --pool web").at(0)["name"], "web");
  ExpectFailure("simulate j", 1, "--pool");
  ExpectFailure("explain j --html page.html", 1, "--pool");
  ExpectFailure("explain j --pool wev", 1, R"("etl")");
}

TEST_F(JournalCommand, NamesCannotDriveTheTerminal) {
  RecordAPeak("a\x1b[2J\nb");
  for (const char* command : {"explain j", "explain j --at 1min", "explain j --pool x",
                              "replay j --strategy fixed", "simulate j"}) {
    const Finished finished = Bellows(command);
    EXPECT_THAT(finished.out + finished.err, Not(AnyOf(HasSubstr("\x1b"), HasSubstr("J\nb"))))
        << command;
  }
}

TEST_F(JournalCommand, ReplayShowsWhereAnotherPolicyDiffersWithBothReasons) {
  RecordAPeak();
  Write("same.conf", "backlog.idle_timeout = 2min\n");
  const Finished same = Bellows("replay j --config same.conf");
  EXPECT_EQ(same.exit_code, 0);
  EXPECT_EQ(same.out, "rounds=40 differing=0\n");

  const Finished other = Bellows("replay j --strategy backlog:idle_timeout=1min");
  EXPECT_EQ(other.exit_code, 1);
  EXPECT_EQ(other.err, "");
  const std::vector<std::string> lines = Lines(other.out);
  ASSERT_GT(lines.size(), 3);
  EXPECT_THAT(lines[0], StartsWith("2026-01-05T00:05:"));
  EXPECT_THAT(lines[1], StartsWith("  recorded: hold 4"));
  EXPECT_THAT(lines[2], StartsWith("  replayed: shrink 4 -> 0"));
  EXPECT_THAT(lines.back(), AllOf(StartsWith("rounds=40 differing="), Not(EndsWith("=0"))));
}

TEST_F(JournalCommand, ReplayFindsADecisionThatWasTamperedWith) {
  RecordAPeak();
  Shell(R"(sed '0,/"target_instances":2/s//"target_instances":3/' j >edited)");
  const Finished finished = Bellows("replay edited");
  EXPECT_EQ(finished.exit_code, 1);
  EXPECT_THAT(finished.out, EndsWith("rounds=40 differing=1\n"));
}

TEST_F(JournalCommand, NamesTheLineThatIsCorruptAndHarmsNoInput) {
  RecordAPeak();
  Shell("sed '9s/{/[/' j >bad");
  for (const char* command : {"explain bad", "replay bad", "simulate bad"}) {
    ExpectFailure(command, 1, "line 9");
  }
  Write("table.csv", "time,duration\n0,1\n");
  ExpectFailure("explain table.csv", 1, "journal");
  ExpectFailure("simulate table.csv --pool etl", 1, "--pool needs a journal");
  const std::string before = Read("j");
  for (const char* command : {"explain j --html j", "compare j --html ./j"}) {
    EXPECT_NE(Bellows(command).exit_code, 0);
  }
  EXPECT_EQ(Read("j"), before);
}

TEST_F(JournalCommand, IsNotTakenForATableInAPipeInGzipOrInPart) {
  RecordAPeak();
  ASSERT_EQ(Shell("gzip <j >j.gz && tail -n 20 j >part").exit_code, 0);
  for (const std::string trace : {"- <j", "j.gz", "- <j.gz", "part"}) {
    ExpectFailure("simulate --service-time 1s " + trace, 1, "this is a bellows journal");
  }
  ExpectFailure("simulate j.gz --pool etl", 1, "plain file");
}

TEST_F(JournalCommand, WarnsOfThinning) {
  RecordWaves<support::CountRig>(Backlog());
  EXPECT_THAT(Bellows("simulate j --arrival-scale 1/2").err, HasSubstr("thins the jobs to 1/2"));
}

TEST_F(JournalCommand, SimulateSetsWhatReallyHappenedBesideTheSamePolicy) {
  const double cost =
      RecordWaves<support::InstanceRig>(Adaptive({.objective = {.wait = 5s}, .boot_time = 45s}));
  const std::vector<json> rows = Json("simulate j --warm-up 0s");
  ASSERT_EQ(rows.size(), 2);
  const json& real = rows[0];
  const json& simulated = rows[1];
  EXPECT_EQ(real["strategy"], "as it ran");
  EXPECT_NEAR(real["cost_ms"].get<double>() / 1000, cost, cost * 0.002);
  EXPECT_EQ(real["late_jobs"], totals.late_starts);
  EXPECT_EQ(simulated["jobs"], totals.arrivals);
  EXPECT_NEAR(simulated["work_ms"].get<double>() / 1000, totals.busy_time.count(),
              totals.busy_time.count() * 0.01);
  EXPECT_NEAR(simulated["cost_ms"].get<double>() / 1000, cost, cost * 0.1);
  const Finished table = Bellows("simulate j");
  EXPECT_THAT(table.out, HasSubstr("than it really did"));
  EXPECT_THAT(table.err, Not(HasSubstr("warning")));
}

TEST_F(JournalCommand, CompareAndTuneJudgeCandidatesOnIt) {
  const double cost = RecordWaves<support::CountRig>(Backlog());
  std::vector<std::string> names;
  const std::vector<json> rows = Json("compare j --warm-up 0s --strategy fixed:instances=3");
  names.reserve(rows.size());
  for (const json& row : rows) names.push_back(row["strategy"]);
  ASSERT_THAT(names, ElementsAre("as it ran", "its policy, simulated", "fixed:instances=3"));
  EXPECT_NEAR(rows[1]["cost_ms"].get<double>() / 1000, cost, cost * 0.1);
  EXPECT_GT(rows[2]["late_share"], 0.5);

  EXPECT_THAT(
      Bellows("compare j --strategy fixed:instances=3 --runs 20").out,
      ::testing::ContainsRegex("^[^\n]*your policy.*\nas it ran .*\nsimulated, its policy"));
  ExpectFailure("compare j --actual j", 1, "--actual is not for a journal");

  const Finished tuned = Bellows("tune j --strategy fixed --runs 20");
  EXPECT_EQ(tuned.exit_code, 0) << tuned.err;
  EXPECT_THAT(tuned.out, HasSubstr("slots_per_instance = 4"));
  EXPECT_THAT(tuned.err, HasSubstr("states no objective"));
}

TEST_F(JournalCommand, IdleTimeAtTheEndIsPaidForInEveryRow) {
  {
    support::CountRig rig({.min_instances = 2, .journal = Open()}, Backlog(), {.instances = 2});
    rig.Tick();
    rig.pool->Submit(2);
    rig.pool->Advance(15s);
    rig.RunFor(2h);
  }
  const std::vector<json> rows = Json("simulate j --strategy fixed:instances=3 --initial 3");
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ(rows[0]["cost_ms"], 2 * 7'200'000);
  EXPECT_NEAR(rows[1]["cost_ms"].get<double>(), 2 * 7'200'000, 600'000);
  EXPECT_EQ(rows[2]["cost_ms"], 3 * 7'200'000);
}

TEST_F(JournalCommand, SaysWhatKeepsTheSimulationFromBeingLikeTheRealRun) {
  edit = [](Snapshot& pool) {
    pool.paused = Paused::kGrowing;
    pool.load->totals->late_starts = 0;
  };
  RecordWaves<support::CountRig>(Backlog());
  EXPECT_THAT(Bellows("simulate j").err, HasSubstr("pause, standby or unsettled pool held"));
  EXPECT_FALSE(Json("simulate j").at(0).value("late_share", json()).is_number());
  EXPECT_THAT(Bellows("simulate j --boot-time 3h").out, HasSubstr("longer to finish the jobs"));
  EXPECT_THAT(Bellows("simulate j --arrival-scale 2").out, Not(HasSubstr("than it really did")));
}

TEST_F(JournalCommand, FilesThatWereJoinedOutOfOrderAreNoTrace) {
  RecordAPeak();
  Shell("cat j j >twice");
  ExpectFailure("simulate twice", 1, "time goes back");
}

TEST_F(JournalCommand, OneCountOfJobsIsEnoughBesideTheGauges) {
  for (const auto kept : {&LoadTotals::arrivals, &LoadTotals::starts, &LoadTotals::completions}) {
    edit = [kept](Snapshot& pool) {
      const LoadTotals all = std::exchange(*pool.load->totals, {});
      *pool.load->totals.*kept = all.*kept;
      pool.load->oldest_wait.reset();
    };
    std::filesystem::remove(folder() / "j");
    RecordWaves<support::CountRig>(Backlog());
    const std::vector<json> rows = Json("simulate j");
    ASSERT_EQ(rows.size(), 2U);
    EXPECT_FALSE(rows[0].value("late_share", json()).is_number());
    EXPECT_NEAR(rows[1]["jobs"].get<double>() / static_cast<double>(totals.arrivals), 1, 0.01);
    EXPECT_NEAR(rows[1]["work_ms"].get<double>() / 1000 / totals.busy_time.count(), 1, 0.05);
  }
}

TEST_F(JournalCommand, WithoutTotalsNeedsTheJobsLengthAndClaimsNoLateness) {
  edit = [](Snapshot& pool) { pool.load->totals.reset(); };
  RecordWaves<support::CountRig>(Backlog());
  ExpectFailure("simulate j", 1, "--service-time");
  const std::vector<json> rows = Json("simulate j --service-time 20s");
  ASSERT_EQ(rows.size(), 2);
  EXPECT_FALSE(rows[0].value("late_share", json()).is_number());
  EXPECT_NEAR(rows[1]["jobs"].get<double>() / static_cast<double>(totals.arrivals), 1, 0.05);
}

}  // namespace bellows::cli_journal_test
