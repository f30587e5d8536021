// What the controller relies on from a host's accessor, as a test suite for each kind:
//
//   BELLOWS_POOL_ACCESSOR_CONTRACT(MyPool, {.make = MakeMyPool});
//   BELLOWS_INSTANCE_ACCESSOR_CONTRACT(MyWorkers, {.make = MakeMyWorkers});
//
// The checks really resize, launch and release, by at most two instances, and then put the pool
// back. Give them an idle pool that nothing else controls. Threads: checks share nothing.

#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <functional>
#include <memory>

#include "bellows/control/pool_accessor.h"
#include "bellows/model/time.h"
#include "bellows/testing/strategy_contract.h"

namespace bellows::testing {

template <typename Accessor>
struct AccessorContract {
  // Called once for each check.
  std::function<std::shared_ptr<Accessor>()> make{};
  // How long a change may take to show, and how often to look.
  Duration patience = std::chrono::seconds(10);
  Duration poll_interval = std::chrono::milliseconds(10);
  // Lets that much time pass, for a pool on virtual time. Unset: sleep.
  std::function<void(Accessor&, Duration)> wait{};
};

using PoolAccessorContract = AccessorContract<PoolAccessor>;
using InstanceAccessorContract = AccessorContract<InstancePoolAccessor>;

// Every check also fails if a call fails or throws, or if the planner would refuse a snapshot.

// Observing twice gives the same size.
::testing::AssertionResult ObservingChangesNothing(const PoolAccessorContract& contract);
// Growing and shrinking both show in requested_instances.
::testing::AssertionResult ShowsAResize(const PoolAccessorContract& contract);
// Asking for a size twice is like asking once.
::testing::AssertionResult RepeatsAResizeSafely(const PoolAccessorContract& contract);
// If snapshots have a version, a resize with an outdated one gives kAborted and changes nothing.
::testing::AssertionResult RefusesAStaleVersion(const PoolAccessorContract& contract);

// A launch becomes ready, and carries its launch id from the first time that it is listed.
::testing::AssertionResult EchoesALaunchId(const InstanceAccessorContract& contract);
// Launching one id twice starts one instance.
::testing::AssertionResult RepeatsALaunchSafely(const InstanceAccessorContract& contract);
// A drain shows, and so does taking it back. Both calls can be repeated.
::testing::AssertionResult DrainsAndTakesBack(const InstanceAccessorContract& contract);
// An instance barred by its launch id, straight after the launch, never takes work.
::testing::AssertionResult KeepsABootingInstanceBarred(const InstanceAccessorContract& contract);
// A release removes that instance and no other, and can be repeated.
::testing::AssertionResult ReleasesAnInstance(const InstanceAccessorContract& contract);
// A release by launch id, straight after the launch, leaves no instance behind.
::testing::AssertionResult CancelsALaunch(const InstanceAccessorContract& contract);
// Draining or releasing an unknown id gives OK or kNotFound, and changes nothing.
::testing::AssertionResult IgnoresUnknownIds(const InstanceAccessorContract& contract);

}  // namespace bellows::testing

// Each defines one test in Suite for each check. The rest is the contract in braces.
#define BELLOWS_POOL_ACCESSOR_CONTRACT(Suite, ...)                                               \
  BELLOWS_INTERNAL_CONTRACT_TEST(Suite, ObservingChangesNothing, PoolAccessorContract,           \
                                 __VA_ARGS__)                                                    \
  BELLOWS_INTERNAL_CONTRACT_TEST(Suite, ShowsAResize, PoolAccessorContract, __VA_ARGS__)         \
  BELLOWS_INTERNAL_CONTRACT_TEST(Suite, RepeatsAResizeSafely, PoolAccessorContract, __VA_ARGS__) \
  BELLOWS_INTERNAL_CONTRACT_TEST(Suite, RefusesAStaleVersion, PoolAccessorContract, __VA_ARGS__) \
  static_assert(true)

#define BELLOWS_INSTANCE_ACCESSOR_CONTRACT(Suite, ...)                                             \
  BELLOWS_INTERNAL_CONTRACT_TEST(Suite, EchoesALaunchId, InstanceAccessorContract, __VA_ARGS__)    \
  BELLOWS_INTERNAL_CONTRACT_TEST(Suite, RepeatsALaunchSafely, InstanceAccessorContract,            \
                                 __VA_ARGS__)                                                      \
  BELLOWS_INTERNAL_CONTRACT_TEST(Suite, DrainsAndTakesBack, InstanceAccessorContract, __VA_ARGS__) \
  BELLOWS_INTERNAL_CONTRACT_TEST(Suite, KeepsABootingInstanceBarred, InstanceAccessorContract,     \
                                 __VA_ARGS__)                                                      \
  BELLOWS_INTERNAL_CONTRACT_TEST(Suite, ReleasesAnInstance, InstanceAccessorContract, __VA_ARGS__) \
  BELLOWS_INTERNAL_CONTRACT_TEST(Suite, CancelsALaunch, InstanceAccessorContract, __VA_ARGS__)     \
  BELLOWS_INTERNAL_CONTRACT_TEST(Suite, IgnoresUnknownIds, InstanceAccessorContract, __VA_ARGS__)  \
  static_assert(true)
