// The manager on virtual time, run from the host's loop.

#include "bellows/control/manager.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "support/hooked_pool.h"
#include "support/rig.h"

namespace bellows::manager_test {

using namespace std::chrono_literals;
using support::FailsWith;
using support::Hooked;
using support::Hooks;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

class ManagerLoop : public ::testing::Test {
 protected:
  static constexpr Time kStart = Time(1000h);

  // The first pool's first round is at once.
  void Add(const std::string& name, Duration interval, Hooks hooks = {}) {
    hooks.on_round = [this, name](const RoundReport& report) {
      rounds[name].push_back(report.now.steady - kStart);
    };
    hooks.on_removed = [this, name, also = hooks.on_removed] {
      removed.push_back(name);
      also();
    };
    ASSERT_TRUE(manager.Add(Hooked({.name = name, .interval = interval}, hooks)).ok());
  }

  int RunAt(Duration time) { return manager.RunDue({.steady = kStart + (now = time)}); }

  // As a host does that sleeps until each round is due.
  void RunUntil(Duration end) {
    while (manager.NextDue() && *manager.NextDue() < kStart + end) {
      RunAt(std::max(now, *manager.NextDue() - kStart));
    }
    now = end;
  }

  Duration now{};
  std::map<std::string, std::vector<Duration>> rounds;
  std::vector<std::string> removed;
  Manager manager;
};

TEST_F(ManagerLoop, HasNothingDueWithoutPools) {
  EXPECT_EQ(manager.NextDue(), std::nullopt);
  EXPECT_EQ(RunAt(0s), 0);
}

TEST_F(ManagerLoop, EachPoolKeepsItsOwnInterval) {
  const std::map<std::string, Duration> intervals = {{"a", 1s}, {"b", 5s}, {"c", 20s}};
  for (const auto& [name, interval] : intervals) Add(name, interval);
  RunUntil(1min);
  for (const auto& [name, interval] : intervals) {
    const std::vector<Duration>& times = rounds[name];
    ASSERT_EQ(std::ssize(times), 1min / interval) << name;
    for (std::size_t i = 1; i < times.size(); ++i) EXPECT_EQ(times[i] - times[i - 1], interval);
  }
}

TEST_F(ManagerLoop, SpreadsPoolsOverTheirInterval) {
  int pools = 0;
  for (const int wanted : {50, 2000}) {
    while (pools < wanted) Add(std::to_string(pools++), 10s);
    RunUntil(now + 10s);
    for (int second = 0; second < 10; ++second) {
      rounds.clear();
      RunUntil(now + 1s);
      EXPECT_NEAR(static_cast<double>(rounds.size()), pools / 10.0, pools / 25.0);
    }
  }
}

TEST_F(ManagerLoop, SkipsMissedRoundsAndKeepsTheBeat) {
  Add("a", 10s);
  RunAt(0s);
  EXPECT_EQ(RunAt(95s), 1);
  EXPECT_EQ(RunAt(95s), 0);
  RunUntil(111s);
  EXPECT_THAT(rounds["a"], ElementsAre(0s, 95s, 100s, 110s));
}

TEST_F(ManagerLoop, WakingRunsOneExtraRoundAndKeepsTheBeat) {
  Add("a", 10s);
  RunUntil(3s);
  ASSERT_TRUE(manager.Wake("a").ok());
  ASSERT_TRUE(manager.Wake("a").ok());
  RunUntil(11s);
  EXPECT_THAT(rounds["a"], ElementsAre(0s, 3s, 10s));
}

TEST_F(ManagerLoop, PoolThatKeepsWakingItselfStarvesNobody) {
  Add("eager", 10s, {.on_observe = [&] { EXPECT_TRUE(manager.Wake("eager").ok()); }});
  Add("calm", 10s);
  EXPECT_EQ(RunAt(0s), 1);
  EXPECT_EQ(RunAt(0s), 1);
  EXPECT_EQ(RunAt(10s), 2);
}

TEST_F(ManagerLoop, UpdateAppliesAtOnceAndChangesTheInterval) {
  Add("a", 1h);
  RunUntil(5s);
  ASSERT_TRUE(manager.Update({.name = "a", .interval = 2s}, Fixed(7)).ok());
  RunUntil(10s);
  EXPECT_THAT(rounds["a"], ElementsAre(0s, 5s, 7s, 9s));
  EXPECT_EQ(manager.Find("a")->last_report()->decision.current_instances, 7);
}

TEST_F(ManagerLoop, BadUpdateChangesNothing) {
  Add("a", 10s);
  RunUntil(5s);
  EXPECT_TRUE(FailsWith(manager.Update({.name = "a", .interval = -1s}),
                        absl::StatusCode::kInvalidArgument, "interval"));
  RunUntil(11s);
  EXPECT_THAT(rounds["a"], ElementsAre(0s, 10s));
}

TEST_F(ManagerLoop, RefusesADuplicateAndLeavesItWithTheCaller) {
  Add("b", 1s);
  Add("a", 1s);
  std::unique_ptr<Controller> second = Hooked({.name = "a"});
  EXPECT_TRUE(FailsWith(manager.Add(std::move(second)), absl::StatusCode::kAlreadyExists, "\"a\""));
  EXPECT_TRUE(second->Tick({}).grows());  // NOLINT(bugprone-use-after-move)
  EXPECT_THAT(manager.names(), ElementsAre("a", "b"));
}

TEST_F(ManagerLoop, NamesWhatIsWrong) {
  for (const absl::Status& status : {manager.Wake("x"), manager.Remove("x"),
                                     manager.RemoveLater("x"), manager.Update({.name = "x"})}) {
    EXPECT_TRUE(FailsWith(status, absl::StatusCode::kNotFound, "no pool named \"x\""));
  }
  EXPECT_EQ(manager.Find("x"), nullptr);
  constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;
  EXPECT_TRUE(FailsWith(manager.Add(nullptr), kInvalid, "controller is null"));
  EXPECT_TRUE(FailsWith(manager.Start({.max_threads = 0}), kInvalid, "max_threads"));
}

TEST_F(ManagerLoop, RemoveStopsThePoolAndFreesItsName) {
  bool destroyed = false;
  Add("a", 1s, {.on_destroyed = [&] { destroyed = true; }});
  RunAt(0s);
  ASSERT_TRUE(manager.Remove("a").ok());
  EXPECT_THAT(removed, ElementsAre("a"));
  EXPECT_TRUE(destroyed);
  EXPECT_EQ(manager.NextDue(), std::nullopt);
  Add("a", 1s);
  RunUntil(1s);
  EXPECT_EQ(rounds["a"].size(), 2U);
}

TEST_F(ManagerLoop, RemoveLaterRunsNoRoundAndKeepsTheNameMeanwhile) {
  Add("a", 1s);
  ASSERT_TRUE(manager.RemoveLater("a").ok());
  EXPECT_TRUE(absl::IsAlreadyExists(manager.Add(Hooked({.name = "a"}))));
  EXPECT_EQ(RunAt(0s), 0);
  EXPECT_THAT(removed, ElementsAre("a"));
  EXPECT_THAT(manager.names(), IsEmpty());
  EXPECT_THAT(rounds, IsEmpty());
}

TEST_F(ManagerLoop, CallbackMayAddAndRemovePoolsAndItself) {
  Add("a", 1s, {.on_observe = [&] {
        Add("c", 1s);
        EXPECT_TRUE(manager.Remove("a").ok());
        EXPECT_TRUE(manager.Remove("b").ok());
        EXPECT_THAT(removed, IsEmpty());
      }});
  Add("b", 1s);
  RunUntil(3s);
  EXPECT_THAT(removed, ElementsAre("a", "b"));
  EXPECT_THAT(manager.names(), ElementsAre("c"));
  EXPECT_EQ(rounds["a"].size(), 1U);
  EXPECT_THAT(rounds["b"], IsEmpty());
}

TEST_F(ManagerLoop, CallbackMayUpdateItsOwnPool) {
  Add("a", 1h, {.on_observe = [&] {
        if (rounds["a"].empty()) {
          EXPECT_TRUE(manager.Update({.name = "a", .interval = 2s}).ok());
        }
      }});
  RunUntil(3s);
  EXPECT_THAT(rounds["a"], ElementsAre(0s, 0s, 2s));
}

TEST_F(ManagerLoop, RemovalInARoundThatTheHostRanKeepsTheNameUntilItHasStopped) {
  Add("a", 1s, {.on_observe = [&] {
        EXPECT_TRUE(manager.Remove("a").ok());
        EXPECT_THAT(manager.names(), ElementsAre("a"));
      }});
  manager.Find("a")->Tick({});
  RunAt(0s);
  EXPECT_THAT(removed, ElementsAre("a"));
  EXPECT_THAT(manager.names(), IsEmpty());
}

TEST_F(ManagerLoop, SinkAndDestructorMayCallTheManagerDuringARemoval) {
  Add("a", 1s,
      {.on_removed = [&] { EXPECT_TRUE(manager.Remove("a").ok()); },
       .on_destroyed = [&] { Add("a", 1s); }});
  ASSERT_TRUE(manager.Remove("a").ok());
  RunUntil(1s);
  EXPECT_EQ(rounds["a"].size(), 1U);
  EXPECT_THAT(removed, ElementsAre("a"));
}

// The inner call stands for a second thread, which runs the other pools while one hangs.
TEST_F(ManagerLoop, NoPoolSeesTheTimeOfACallThatWasOvertaken) {
  Add("slow", 1h, {.on_observe = [&] {
        RunAt(50s);
        EXPECT_TRUE(manager.Wake("b").ok());
        RunAt(60s);
        EXPECT_TRUE(manager.Wake("b").ok());
      }});
  Add("b", 1h);
  RunAt(0s);
  EXPECT_THAT(rounds["b"], ElementsAre(60s, 60s));
}

TEST_F(ManagerLoop, StopDropsEveryPoolAndRefusesMore) {
  Add("a", 1s);
  Add("b", 1s);
  manager.Stop();
  EXPECT_THAT(removed, ElementsAre("a", "b"));
  EXPECT_EQ(RunAt(1min), 0);
  EXPECT_TRUE(FailsWith(manager.Add(Hooked({})), absl::StatusCode::kFailedPrecondition, "stopped"));
  EXPECT_TRUE(absl::IsFailedPrecondition(manager.Start()));
}

TEST_F(ManagerLoop, StopInsideACallbackLeavesTheRestToTheNextStop) {
  Add("a", 1s, {.on_observe = [&] { manager.Stop(); }});
  Add("b", 1s);
  ASSERT_TRUE(manager.Wake("b").ok());
  EXPECT_EQ(RunAt(0s), 1);
  EXPECT_EQ(manager.NextDue(), std::nullopt);
  EXPECT_THAT(removed, IsEmpty());
  manager.Stop();
  EXPECT_THAT(removed, ElementsAre("a", "b"));
}

}  // namespace bellows::manager_test
