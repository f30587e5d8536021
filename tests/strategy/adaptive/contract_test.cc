#include <gtest/gtest.h>

#include "bellows/strategy/adaptive.h"
#include "bellows/testing/strategy_contract.h"

namespace bellows::adaptive_contract_test {

using namespace std::chrono_literals;

StrategyPtr Learning() { return Adaptive(); }
StrategyPtr Told() { return Adaptive({.boot_time = 30s}); }

BELLOWS_STRATEGY_CONTRACT(AdaptiveContract, {.make = Learning});
BELLOWS_STRATEGY_CONTRACT(AdaptiveWithoutTotalsContract,
                          {.make = Told, .add_signals = [](Snapshot& snapshot) {
                             if (!snapshot.load) return;
                             snapshot.load->totals.reset();
                             snapshot.load->oldest_wait.reset();
                           }});

TEST(AdaptiveContract, DoesNotWindUpWithQuickBootsAndSlowRounds) {
  const auto make = [] { return Adaptive({.objective = {.wait = 1s}}); };
  EXPECT_TRUE(testing::DoesNotWindUpWhilePaused(
      {.make = make, .pool = {.slots_per_instance = 8, .interval = 1min}, .boot_time = 5s}));
}

TEST(AdaptiveContract, RestoresItsState) {
  EXPECT_TRUE(testing::RestoresItsState({.make = Learning, .patience = 10min}));
}

}  // namespace bellows::adaptive_contract_test
