#include <gmock/gmock.h>

#include <string>
#include <utility>
#include <vector>

#include "bellows/version.h"
#include "cli/command_runner.h"

namespace bellows::command_test {

using command_runner::Finished;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using Refusals = std::vector<std::pair<std::string, std::string>>;

class Command : public command_runner::CommandFixture {
 protected:
  // Each case is the arguments, and a part of the message.
  void ExpectRefusals(int exit_code, const Refusals& cases) {
    for (const auto& [arguments, cause] : cases) {
      const Finished run = Bellows(arguments);
      EXPECT_EQ(run.exit_code, exit_code) << arguments;
      EXPECT_THAT(run.err, HasSubstr(cause));
      EXPECT_EQ(run.out, "");
    }
  }
};

// On one slot they run from 0 to 10, 10 to 20 and 20 to 25 s, so they wait 0, 9 and 18 s.
constexpr const char* kThreeJobs = "time,duration\n0,10\n1,10\n2,5\n";
const std::string kShortLoad = " --shape step --span 30min --boot-time 20s ";
const std::string kScenarioHeader =
    "name,file,arrival_scale,service,slots,boot_s,interval_s,wait_s,late_percent,min,max,warmup_s,"
    "rng_state\n";

TEST_F(Command, HasHelpAndAVersion) {
  EXPECT_EQ(Bellows("--version").out, "bellows " BELLOWS_VERSION "\n");
  const Finished help = Bellows("simulate --help");
  EXPECT_EQ(help.exit_code, 0);
  EXPECT_THAT(help.out, AllOf(HasSubstr("--boot-time TIME"), HasSubstr("adaptive")));
}

TEST_F(Command, WrongUsageExitsWithTwo) {
  const Refusals cases = {
      {"", "one of simulate"},
      {"simulat", "simulat"},
      {"check", "FILE"},
      {"simulate --slots 0", "--slots is \"0\", but must be a whole number from 1"},
      {"simulate --wait soon", "--wait is \"soon\""},
      {"simulate --late 1", "such as 1% or 0.01"},
      {"simulate --pool-kind pods", "must be count or instances"},
      {"simulate --load-detail some", "must be full, gauges or queue"},
      {"simulate --metric-lag 2h", "--metric-lag is \"2h\", but must be a duration"},
      {"simulate --boot-spread 30s", "--boot-spread is \"30s\", but must be a share"},
      {"simulate --failed-launches 100%", "up to 99%"},
      {"simulate --set instances", "KEY=VALUE"},
      {"simulate --strategy fixed --config c", "--config"},
      {"simulate --only a", "--scenarios"},
  };
  ExpectRefusals(2, cases);
}

TEST_F(Command, BadInputExitsWithOne) {
  Write("t.csv", kThreeJobs);
  Write("counts.csv", "time,arrivals\n0,5\n60,5\n");
  const Refusals cases = {
      {"simulate absent.csv", "absent.csv: No such file"},
      {"simulate counts.csv", "--service-time"},
      {"simulate t.csv --strategy baklog", "did you mean backlog"},
      {"simulate t.csv --strategy fixed", "fixed.instances is missing"},
      {"simulate t.csv --warm-up 1h", "none is scored"},
      {"simulate t.csv >/dev/full", "cannot write"},
      {"compare t.csv --no-tune --html absent/page.html >/dev/null", "cannot write absent/"},
      {"compare t.csv --html ./t.csv", "overwrite"},
      {"compare t.csv --set instances=3", "not being compared"},
      {"tune t.csv --vary colour", "\"colour\", but must be one of"},
  };
  ExpectRefusals(1, cases);
  EXPECT_EQ(Read("t.csv"), kThreeJobs);
}

TEST_F(Command, ScoresATrace) {
  Write("t.csv", kThreeJobs);
  const nlohmann::json score = Json("simulate t.csv --strategy fixed --set instances=1").at(0);
  const auto expected = nlohmann::json::parse(R"({"name": "t", "jobs": 3, "scored_jobs": 3,
      "work_ms": 25000, "cost_ms": 25000, "late_jobs": 1, "launches": 0, "met": false,
      "wait_p50_ms": 9000, "wait_max_ms": 18000})");
  for (const auto& item : expected.items())
    EXPECT_EQ(score.at(item.key()), item.value()) << item.key();
  EXPECT_EQ(Json("simulate - --strategy fixed:instances=1 --wait 18 <t.csv").at(0).at("met"), true);
  EXPECT_EQ(Json("simulate t.csv --strategy fixed:instances=1 --late 34%").at(0).at("met"), true);
  EXPECT_EQ(Json("simulate t.csv --strategy fixed:instances=2 --slots 2").at(0).at("cost_ms"),
            22000);
  EXPECT_THAT(
      Bellows("simulate t.csv --strategy fixed --set instances=1").out,
      AllOf(HasSubstr("99% of jobs start within 10s"), HasSubstr("33.33%"), HasSubstr("missed")));
}

TEST_F(Command, WarnsOnTheStandardErrorOnly) {
  Write("gaps.csv", "time,arrivals\n0,5\n60,5\n240,5\n");
  const Finished run = Bellows("simulate gaps.csv --service-time 2s --strategy backlog --json");
  EXPECT_THAT(run.err, HasSubstr("warning: gaps.csv, line 4: rows of 60s are missing"));
  EXPECT_EQ(nlohmann::json::parse(run.out).at("jobs"), 15);
  EXPECT_THAT(Bellows("simulate --strategy target --set signal=lag" + kShortLoad).err,
              HasSubstr("was blind"));
  EXPECT_THAT(Bellows("simulate --strategy target --max 9" + kShortLoad).err,
              HasSubstr("more than the maximum of 9"));
}

TEST_F(Command, ShowsProgressOnceItTakesLong) {
  Write("t.csv", kThreeJobs);
  // The trace arrives only after the command has said that it is waiting for it.
  const Finished run = Shell(
      "(for i in $(seq 600); do grep -q reading .err && break; sleep 0.1; done; cat t.csv) | "
      "'" BELLOWS_BIN_DIR "/bellows' simulate - --strategy backlog");
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_THAT(run.err, HasSubstr("bellows: reading standard input\n"));
}

TEST_F(Command, RunsScenarios) {
  Write("traces/t.csv", kThreeJobs);
  Write("s.csv", kScenarioHeader + "one,t.csv,1/1,trace:1,1,30,5,10,1,1,9,0,0\n" +
                     "slow,t.csv,1/1,trace:2,1,30,5,60,1,1,9,1,0\n");
  const std::string command =
      "simulate --scenarios s.csv --traces traces --strategy fixed --set instances=1";
  const auto scores = Json(command);
  ASSERT_EQ(scores.size(), 2U);
  EXPECT_EQ(scores[0].at("name"), "one");
  EXPECT_EQ(scores[0].at("met"), false);
  EXPECT_EQ(scores[1].at("scored_jobs"), 2);
  EXPECT_EQ(scores[1].at("cost_ms"), 49000);
  EXPECT_EQ(Json(command + " --only slow"), std::vector{scores[1]});
  EXPECT_THAT(Bellows(command).out, AllOf(HasSubstr("geometric mean"), HasSubstr("1 of 2")));
  EXPECT_THAT(Bellows(command + " --only fast").err, HasSubstr("must be one of one, slow"));
}

TEST_F(Command, TellsAdaptiveTheObjectiveAndBootTime) {
  Write("t.csv", "time,arrivals\n0,60\n300,60\n600,400\n900,400\n1200,60\n");
  Write("s.csv", kScenarioHeader + "t,t.csv,1/1,product3:30,2,45,5,90,20,1,50,300,1\n");
  const std::string scenario = "simulate --scenarios s.csv --strategy adaptive";
  const auto told = Json(scenario +
                         " --set objective.wait=90s --set objective.late_share=20%"
                         " --set boot_time=45s");
  EXPECT_EQ(Json(scenario), told);
  EXPECT_EQ(Json("simulate t.csv --strategy adaptive --service-time 30s --slots 2 --boot-time 45s "
                 "--interval 5s --wait 90s --late 20% --max 50 --warm-up 5min"),
            told);
  const std::string stricter =
      scenario + " --set objective.wait=1s --set objective.late_share=0.1%";
  EXPECT_NE(Json(stricter), told);
  EXPECT_THAT(Bellows(stricter).err, HasSubstr("but is scored by \"80% of jobs start within"));
}

TEST_F(Command, SetWinsOverAFlagAndAFlagOverTheFile) {
  Write("t.csv", kThreeJobs);
  Write("c.conf", "strategy = fixed\ninstances = 1\nslots_per_instance = 3\n");
  const auto longest_wait = [&](const std::string& more) {
    return Json("simulate t.csv --config c.conf " + more).at(0).at("wait_max_ms");
  };
  EXPECT_EQ(longest_wait(""), 0);
  EXPECT_EQ(longest_wait("--slots 2"), 8000);
  EXPECT_EQ(longest_wait("--set slots_per_instance=1 --slots 2"), 18000);
}

TEST_F(Command, ComparesLikeSeparateRuns) {
  Write("mine.conf", "strategy = burst\nmin_instances = 1\n");
  const auto scores = Json(
      "compare --config mine.conf --strategy fixed,backlog --set instances=20 "
      "--strategy fixed:instances=30 --set backlog.idle_timeout=1min" +
      kShortLoad);
  ASSERT_EQ(scores.size(), 4U);
  EXPECT_EQ(scores[0], Json("simulate --config mine.conf" + kShortLoad).at(0));
  EXPECT_EQ(scores[1], Json("simulate --strategy fixed --set instances=20" + kShortLoad).at(0));
  EXPECT_EQ(scores[2],
            Json("simulate --strategy backlog --set idle_timeout=1min" + kShortLoad).at(0));
  EXPECT_EQ(scores[3], Json("simulate --strategy fixed:instances=30" + kShortLoad).at(0));
  EXPECT_THAT(Bellows("compare --runs 2" + kShortLoad).out,
              AllOf(HasSubstr("\nadaptive "), HasSubstr("\nburst ")));
}

TEST_F(Command, TunesToAFileThatMeetsTheObjective) {
  const std::string load = " --shape step --span 15min --boot-time 20s --late 5% ";
  ASSERT_EQ(Json("simulate --strategy backlog" + load).at(0).at("met"), false);
  const Finished tuned =
      Bellows("tune --strategy backlog --runs 40 --max 60" + load + ">tuned.conf");
  ASSERT_EQ(tuned.exit_code, 0) << tuned.err;
  EXPECT_EQ(Json("simulate --config tuned.conf" + load).at(0).at("met"), true);

  const Finished hopeless = Bellows("tune --strategy fixed --max 2 --runs 3" + load);
  EXPECT_EQ(hopeless.exit_code, 1);
  EXPECT_THAT(hopeless.err, HasSubstr("runs met the objective"));
  EXPECT_EQ(hopeless.out, "");
}

TEST_F(Command, ChecksAConfiguration) {
  Write("good.conf", "max_instances = 40\nidle_timeout = 600s\n");
  const Finished good = Bellows("check good.conf");
  EXPECT_EQ(good.exit_code, 0);
  EXPECT_THAT(good.out,
              AllOf(HasSubstr("backlog.idle_timeout = 10min\n"), HasSubstr("interval = 15s\n")));

  Write("bad.conf", "max_instances = many\nidle_timout = 5min\n");
  const Finished bad = Bellows("check bad.conf");
  EXPECT_EQ(bad.exit_code, 1);
  EXPECT_THAT(bad.err, AllOf(HasSubstr("line 1: max_instances is \"many\""),
                             HasSubstr("line 2: unknown key")));
}

TEST_F(Command, ChecksAFleetsFile) {
  Write("fleet.conf", "warm_up = 60s\nhost.image = x\n[quota]\nlimit = 1k\n[pool A]\nwarm_up = 0");
  EXPECT_EQ(Bellows("check fleet.conf --set template.min_instances=1").out,
            "quota.limit = 1000\n\n[template]\nmin_instances = 1\nwarm_up = 1min\nhost.image = x\n"
            "\n[pool A]\nwarm_up = 0s\nhost.image = x\n"
            "# The host. keys are not checked: they are for the program that reads the file.\n");
  const Finished bad = Bellows("check fleet.conf --set pool.A.wram_up=1s");
  EXPECT_EQ(bad.exit_code, 1);
  EXPECT_THAT(bad.err, HasSubstr("did you mean \"warm_up\"? (in [pool A])"));
}

TEST_F(Command, KeepsNamesFromSteeringTheTerminal) {
  Write("a\x1b[2J\xff.csv", kThreeJobs);
  EXPECT_THAT(Bellows("simulate a*.csv --strategy backlog").out,
              AllOf(HasSubstr("a\\x1b[2J"), Not(HasSubstr("\x1b"))));
  EXPECT_EQ(Json("simulate a*.csv --strategy backlog").at(0).at("name"), "a\x1b[2J\uFFFD");
}

}  // namespace bellows::command_test
