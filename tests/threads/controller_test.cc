#include "bellows/control/controller.h"

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <latch>
#include <memory>
#include <random>
#include <string>
#include <thread>

#include "support/hooked_pool.h"
#include "support/threads.h"

namespace bellows::controller_threads_test {

using support::Hang;
using support::Hooked;
using support::RunTogether;

TEST(ControllerThreads, HungRoundBlocksNoMethodThatNeedNotWait) {
  Hang hang;
  const auto controller = Hooked({}, {.on_observe = [&] { hang.Enter(); }});
  const std::jthread ticker([&] { EXPECT_TRUE(controller->Tick().grows()); });
  hang.AwaitEntry();
  controller->Pause();
  controller->Resume();
  EXPECT_TRUE(controller->Update({.max_instances = 9}, Fixed(20)).ok());
  EXPECT_EQ(controller->options().max_instances, 9);
  EXPECT_FALSE(controller->last_report());
  hang.Release();
  EXPECT_EQ(controller->Tick().target_instances, 9);
  EXPECT_EQ(controller->options().max_instances, 9);
}

TEST(ControllerThreads, EveryStopWaitsOutTheRound) {
  Hang hang;
  std::atomic<int> removals = 0;
  const auto controller =
      Hooked({}, {.on_observe = [&] { hang.Enter(); }, .on_removed = [&] { ++removals; }});
  const std::jthread ticker([&] { controller->Tick(); });
  hang.AwaitEntry();
  RunTogether(4, [&](int thread) {
    if (thread == 0) return hang.ReleaseAfterAPause();
    controller->Stop();
    EXPECT_TRUE(controller->last_report());
    EXPECT_EQ(removals, 1);
  });
}

TEST(ControllerThreads, CallbacksThatWaitForEachOtherInACircleDoNotDeadlock) {
  std::array<std::unique_ptr<Controller>, 3> controllers;
  std::latch all_inside(controllers.size());
  std::atomic<int> refused = 0;
  for (std::size_t i = 0; i < controllers.size(); ++i) {
    controllers[i] = Hooked({}, {.on_observe = [&, next = (i + 1) % controllers.size()] {
                              all_inside.arrive_and_wait();
                              if (!controllers[next]->Save().ok()) ++refused;
                            }});
  }
  RunTogether(3, [&](int thread) { controllers[static_cast<std::size_t>(thread)]->Tick(); });
  EXPECT_EQ(refused, 1);
}

TEST(ControllerThreads, OptionsMayBeReadDuringARestore) {
  const PoolOptions options{.name = "a name that is too long to be stored in place"};
  const std::string state = Hooked(options)->Save().value();
  for (int attempt = 0; attempt < 20; ++attempt) {
    const auto controller = Hooked(options);
    RunTogether(2, [&](int thread) {
      EXPECT_TRUE(thread == 0 ? controller->Restore(state).ok()
                              : controller->options().name == options.name);
    });
  }
}

// The hooks' variables are not atomic: only the controller keeps the callbacks apart.
TEST(ControllerThreads, EveryMethodFromManyThreads) {
  constexpr int kCalls = 400;
  Time latest{};
  int removals = 0;
  const auto on_round = [&](const RoundReport& report) {
    EXPECT_EQ(removals, 0);
    EXPECT_TRUE(report.error.ok());
    EXPECT_GE(report.now.steady, std::exchange(latest, report.now.steady));
  };
  const auto controller = Hooked({}, {.on_round = on_round, .on_removed = [&] { ++removals; }});
  const std::string state = controller->Save().value();
  RunTogether(6, [&](int thread) {
    std::mt19937 random(static_cast<unsigned>(thread));
    for (int call = 0; call < kCalls; ++call) {
      const auto choice = random() % 8;
      if (choice <= 1) controller->Tick();
      if (choice == 2) call % 2 == 0 ? controller->Pause() : controller->Resume();
      if (choice == 3) controller->Restore(state).IgnoreError();
      EXPECT_TRUE(choice != 4 || controller->Update({.max_instances = 50}, Fixed(call)).ok());
      EXPECT_TRUE(choice != 5 || controller->Save().ok());
      EXPECT_TRUE(choice != 6 || controller->options().interval == controller->interval());
      EXPECT_TRUE(choice != 7 || controller->last_report().value_or(RoundReport()).error.ok());
    }
    if (thread % 2 == 0) controller->Stop();
  });
  EXPECT_EQ(removals, 1);
  EXPECT_GT(latest, Time());
}

}  // namespace bellows::controller_threads_test
