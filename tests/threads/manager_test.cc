#include "bellows/control/manager.h"

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <chrono>
#include <latch>
#include <memory>
#include <random>
#include <string>
#include <thread>

#include "support/hooked_pool.h"
#include "support/threads.h"

namespace bellows::manager_threads_test {

using namespace std::chrono_literals;
using support::Await;
using support::Hang;
using support::Hooked;
using support::Hooks;
using support::RunTogether;

void Add(Manager& manager, std::string name, Duration interval, Hooks hooks) {
  EXPECT_TRUE(
      manager.Add(Hooked({.name = std::move(name), .interval = interval}, std::move(hooks))).ok());
}

TEST(ManagerThreads, StartsOnlyOnce) {
  Manager manager;
  ASSERT_TRUE(manager.Start().ok());
  EXPECT_TRUE(absl::IsFailedPrecondition(manager.Start()));
}

TEST(ManagerThreads, HungAccessorsDelayNoOtherPool) {
  std::array<Hang, 3> hangs;
  std::atomic<int> rounds = 0;
  Manager manager;
  ASSERT_TRUE(manager.Start({.max_threads = 4}).ok());
  for (Hang& hang : hangs) {
    Add(manager, "hung" + std::to_string(manager.names().size()), 1ms,
        {.on_observe = [&] { hang.Enter(); }});
  }
  for (Hang& hang : hangs) hang.AwaitEntry();
  Add(manager, "healthy", 1ms, {.on_observe = [&] { ++rounds; }});
  Await([&] { return rounds >= 20; });
  EXPECT_TRUE(manager.Remove("healthy").ok());
  EXPECT_FALSE(manager.Find("hung0")->last_report());
  for (Hang& hang : hangs) hang.Release();
  Await([&] { return manager.Find("hung0")->last_report().has_value(); });
}

TEST(ManagerThreads, SecondHostThreadRunsTheOthersWhileOneHangs) {
  Hang hang;
  Manager manager;
  Add(manager, "hung", 1s, {.on_observe = [&] { hang.Enter(); }});
  Add(manager, "healthy", 1s, {});
  const std::jthread first([&] { manager.RunDue({.steady = Time(1s)}); });
  hang.AwaitEntry();
  manager.RunDue({.steady = Time(1s)});
  EXPECT_EQ(manager.RunDue({.steady = Time(5s)}), 1);
  hang.Release();
}

// The regular rounds are an hour apart, so one lost wake-up hangs this.
TEST(ManagerThreads, NoWakeIsLost) {
  std::array<std::atomic<int>, 4> asked{};
  std::array<std::atomic<int>, 4> seen{};
  Manager manager;
  ASSERT_TRUE(manager.Start().ok());
  RunTogether(4, [&](int thread) {
    const auto i = static_cast<std::size_t>(thread);
    const std::string name = std::to_string(thread);
    Add(manager, name, 1h, {.on_observe = [&, i] { seen[i] = asked[i].load(); }});
    while (++asked[i] <= 100) {
      ASSERT_TRUE(manager.Wake(name).ok());
      Await([&] { return seen[i] == asked[i]; });
    }
  });
}

TEST(ManagerThreads, WakeDuringARoundBringsAnother) {
  Hang hang;
  std::atomic<int> rounds = 0;
  Manager manager;
  Add(manager, "a", 1h, {.on_observe = [&] {
        hang.Enter();
        ++rounds;
      }});
  ASSERT_TRUE(manager.Start().ok());
  hang.AwaitEntry();
  EXPECT_TRUE(manager.Wake("a").ok());
  hang.Release();
  Await([&] { return rounds == 2; });
}

// The destructor's variable is not atomic: the call must have waited for it.
TEST(ManagerThreads, RemoveAndStopWaitOutTheRoundAndDropThePool) {
  for (const bool stop : {false, true}) {
    Hang hang;
    bool destroyed = false;
    Manager manager;
    Add(manager, "a", 1ms,
        {.on_observe = [&] { hang.Enter(); }, .on_destroyed = [&] { destroyed = true; }});
    ASSERT_TRUE(manager.Start().ok());
    hang.AwaitEntry();
    const std::jthread releaser([&] { hang.ReleaseAfterAPause(); });
    stop ? manager.Stop() : manager.Remove("a").IgnoreError();
    EXPECT_TRUE(destroyed);
  }
}

TEST(ManagerThreads, RemoveLaterDoesNotWaitForAHungPool) {
  Hang hang;
  std::atomic<int> rounds = 0;
  Manager manager;
  Add(manager, "a", 1ms,
      {.on_observe = [&] { hang.Enter(); }, .on_round = [&](const RoundReport&) { ++rounds; }});
  ASSERT_TRUE(manager.Start().ok());
  hang.AwaitEntry();
  EXPECT_TRUE(manager.RemoveLater("a").ok());
  hang.Release();
  Await([&] { return manager.names().empty(); });
  EXPECT_EQ(rounds, 1);
}

TEST(ManagerThreads, CallbacksMayRemoveEachOther) {
  std::latch both_inside(2);
  std::latch both_asked(2);
  Manager manager;
  for (const std::string name : {"a", "b"}) {
    Add(manager, name, 1ms, {.on_observe = [&, other = name == "a" ? "b" : "a"] {
          both_inside.arrive_and_wait();
          EXPECT_TRUE(manager.Remove(other).ok());
          both_asked.arrive_and_wait();
        }});
  }
  ASSERT_TRUE(manager.Start().ok());
  Await([&] { return manager.names().empty(); });
}

// One of the manager's threads is waiting for the same controller, so it cannot be joined.
TEST(ManagerThreads, StopInARoundThatTheHostRanDoesNotDeadlock) {
  Manager manager;
  Add(manager, "a", 1h, {.on_observe = [&] {
        if (!manager.Start().ok()) return;
        Await([&] { return !manager.NextDue(); });
        manager.Stop();
      }});
  EXPECT_TRUE(manager.Find("a")->Tick().grows());
}

class Stress {
 public:
  // Only this thread adds and removes the pool of its number, but all threads use it.
  void Run(int thread) {
    std::mt19937 random(static_cast<unsigned>(thread));
    const std::string own = std::to_string(thread);
    for (int life = 0; life < 40; ++life) {
      const auto gone = std::make_shared<std::atomic<bool>>(false);
      auto callback = [this, gone, calls = random]() mutable {
        EXPECT_FALSE(*gone);
        if (calls() % 4 == 0) Use(calls, /*in_callback=*/true);
      };
      Add(manager, own, 1ms,
          {.on_observe = callback,
           .on_round = [this](const RoundReport&) { ++rounds; },
           .on_removed =
               [this, callback]() mutable {
                 callback();
                 ++removals;
               }});
      ++additions;
      for (int call = 0; call < 20; ++call) Use(random, /*in_callback=*/false);
      if (life % 2 == 0) {
        EXPECT_TRUE(manager.Remove(own).ok());
      } else {
        EXPECT_TRUE(manager.RemoveLater(own).ok());
        Await([&] { return manager.Find(own) == nullptr; });
      }
      *gone = true;
    }
  }

  void Use(std::mt19937& random, bool in_callback) {
    const std::string name = std::to_string(random() % kThreads);
    const auto choice = random() % 10;
    if (choice == 0) manager.Wake(name).IgnoreError();
    if (choice == 1) manager.Update({.name = name, .interval = 2ms}, Fixed(2)).IgnoreError();
    if (choice == 2) manager.NextDue();
    if (choice == 3 && !in_callback) manager.RunDue({.steady = std::chrono::steady_clock::now()});
    EXPECT_TRUE(choice != 4 || manager.names().size() <= kThreads);
    const std::shared_ptr<Controller> controller = manager.Find(name);
    if (!controller) return;
    if (choice == 5) controller->Save().IgnoreError();
    if (choice == 6) controller->last_report();
    if (choice == 7) controller->Pause();
    if (choice == 8) controller->Resume();
    if (choice == 9 && !in_callback) controller->Tick();
  }

  static constexpr unsigned kThreads = 6;
  std::atomic<int> additions = 0;
  std::atomic<int> rounds = 0;
  std::atomic<int> removals = 0;
  Manager manager;
};

TEST(ManagerThreads, EveryMethodFromManyThreadsAndCallbacks) {
  Stress stress;
  ASSERT_TRUE(stress.manager.Start().ok());
  RunTogether(Stress::kThreads, [&](int thread) { stress.Run(thread); });
  EXPECT_EQ(stress.removals, stress.additions);
  EXPECT_GT(stress.rounds, 0);
}

TEST(ManagerThreads, NoCallbackFollowsAnyOfSeveralStops) {
  for (int attempt = 0; attempt < 20; ++attempt) {
    std::atomic<int> rounds = 0;
    std::atomic<int> alive = 0;
    std::atomic<bool> stopped = false;
    const auto callback = [&] { EXPECT_FALSE(stopped); };
    const Hooks hooks{.on_observe = callback,
                      .on_round = [&](const RoundReport&) { ++rounds; },
                      .on_removed =
                          [&] {
                            callback();
                            --alive;
                          }};
    Manager manager;
    for (; alive < 8; ++alive) Add(manager, std::to_string(alive), 1ms, hooks);
    ASSERT_TRUE(manager.Start().ok());
    Await([&] { return rounds > attempt; });
    RunTogether(4, [&](int thread) {
      if (thread == 0) manager.Remove("3").IgnoreError();
      if (thread == 1) manager.RunDue({.steady = std::chrono::steady_clock::now()});
      manager.Stop();
      stopped = true;
      EXPECT_EQ(alive, 0);
    });
  }
}

}  // namespace bellows::manager_threads_test
