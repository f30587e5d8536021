// What any strategy that follows load should do, as a test suite:
//
//   BELLOWS_STRATEGY_CONTRACT(MyStrategy, {.make = MakeMyStrategy});
//
// Each check runs the real controller on virtual time, against a fake pool of each kind. To run
// only some, call them yourself: EXPECT_TRUE(IsDeterministic({.make = MakeMyStrategy})).
// Threads: checks share nothing.

#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <functional>

#include "bellows/control/pool_options.h"
#include "bellows/model/snapshot.h"
#include "bellows/model/time.h"
#include "bellows/strategy/strategy.h"

namespace bellows::testing {

struct StrategyContract {
  // Returns a fresh strategy each time.
  std::function<StrategyPtr()> make{};
  // Adds what the strategy reads, derived from the counts, load and instances already there.
  std::function<void(Snapshot&)> add_signals{};
  // Leave the maximum well above what the heavy load needs, or it hides a wind-up.
  PoolOptions pool{};
  Duration boot_time = std::chrono::seconds(30);
  // The virtual time that the strategy gets to adapt to a new load.
  Duration patience = std::chrono::hours(1);
  // Running and queued jobs, as a multiple of the slots of one instance.
  int light_load_instances = 2;
  int heavy_load_instances = 16;
  // The share of the heavy load that must get slots.
  double least_cover = 0.9;
};

// Two fresh strategies make the same decisions, reasons included, from the same input.
::testing::AssertionResult IsDeterministic(const StrategyContract& contract);

// While load and signals are absent, stale or not a number it neither throws nor shrinks the pool,
// and afterwards it follows the load again.
::testing::AssertionResult SurvivesMissingInput(const StrategyContract& contract);

// Huge, tiny and negative numbers make it neither throw nor propose a negative size, a huge load
// does not shrink the pool, and afterwards it follows the load again.
::testing::AssertionResult SurvivesAbsurdInput(const StrategyContract& contract);

// After a long pause it goes no further, up or down, than it does unpaused, give or take a quarter
// and one instance.
::testing::AssertionResult DoesNotWindUpWhilePaused(const StrategyContract& contract);

// Once it has had time to adapt to a constant load, the size changes at most once more.
::testing::AssertionResult SettlesUnderSteadyLoad(const StrategyContract& contract);

// Under the heavy load it reaches the least cover.
::testing::AssertionResult GrowsUnderOverload(const StrategyContract& contract);

// When the load falls from heavy to light, the pool at least halves.
::testing::AssertionResult GivesCapacityBack(const StrategyContract& contract);

// Saved, made afresh and restored before every round, it decides as if it had run throughout.
// Not part of the suite, since Persist() is optional.
::testing::AssertionResult RestoresItsState(const StrategyContract& contract);

}  // namespace bellows::testing

#define BELLOWS_INTERNAL_CONTRACT_TEST(Suite, Check, Contract, ...)          \
  TEST(Suite, Check) {                                                       \
    const ::testing::AssertionResult result =                                \
        ::bellows::testing::Check(::bellows::testing::Contract __VA_ARGS__); \
    EXPECT_TRUE(result);                                                     \
  }

// Defines the tests Suite.IsDeterministic and so on. The rest is a StrategyContract in braces.
#define BELLOWS_STRATEGY_CONTRACT(Suite, ...)                                                    \
  BELLOWS_INTERNAL_CONTRACT_TEST(Suite, IsDeterministic, StrategyContract, __VA_ARGS__)          \
  BELLOWS_INTERNAL_CONTRACT_TEST(Suite, SurvivesMissingInput, StrategyContract, __VA_ARGS__)     \
  BELLOWS_INTERNAL_CONTRACT_TEST(Suite, SurvivesAbsurdInput, StrategyContract, __VA_ARGS__)      \
  BELLOWS_INTERNAL_CONTRACT_TEST(Suite, DoesNotWindUpWhilePaused, StrategyContract, __VA_ARGS__) \
  BELLOWS_INTERNAL_CONTRACT_TEST(Suite, SettlesUnderSteadyLoad, StrategyContract, __VA_ARGS__)   \
  BELLOWS_INTERNAL_CONTRACT_TEST(Suite, GrowsUnderOverload, StrategyContract, __VA_ARGS__)       \
  BELLOWS_INTERNAL_CONTRACT_TEST(Suite, GivesCapacityBack, StrategyContract, __VA_ARGS__)        \
  static_assert(true)
