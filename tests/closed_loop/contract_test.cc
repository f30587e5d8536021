#include "bellows/testing/strategy_contract.h"
#include "closed_loop/built_ins.h"

namespace bellows::contract_test {

using namespace built_ins;
using testing::StrategyContract;

// Fewer and smaller rounds than the defaults, to keep the suite quick.
StrategyContract Quick(std::function<StrategyPtr()> make) {
  return {.make = std::move(make),
          .add_signals = AddSignals,
          .pool = {.max_instances = 40, .interval = 30s},
          .patience = 20min,
          .light_load_instances = 1,
          .heavy_load_instances = 8};
}

StrategyPtr OnSeveralMetrics() {
  return Target(
      {.metrics = {{.signal = "memory"},
                   {.signal = "jobs", .kind = MetricKind::kTotalPerInstance, .target = 1}},
       .fallback = MetricFallback{.mode = MetricFallback::Mode::kCurrentIfHigher}});
}

BELLOWS_STRATEGY_CONTRACT(BacklogContract, {Quick([] { return Backlog(); })});
BELLOWS_STRATEGY_CONTRACT(TargetContract, {Quick([] { return Target(); })});
BELLOWS_STRATEGY_CONTRACT(TargetOnSignalsContract, {Quick(OnSeveralMetrics)});
BELLOWS_STRATEGY_CONTRACT(WatermarkContract, {Quick(QuickWatermark)});
BELLOWS_STRATEGY_CONTRACT(BurstContract, {Quick([] { return Burst(); })});
BELLOWS_STRATEGY_CONTRACT(CombinatorsContract, {Quick([] { return UnderAll(Target()); })});
// A schedule does not follow load, so it takes the contract as a floor under one that does.
BELLOWS_STRATEGY_CONTRACT(ScheduleContract,
                          {Quick([] { return Max(FirstHalfHour(3, 1), Backlog()); })});

TEST(BuiltIn, EveryStrategyRestoresItsState) {
  for (const auto& strategy : kStrategies) {
    EXPECT_TRUE(RestoresItsState(Quick(strategy.make))) << strategy.name;
  }
  EXPECT_TRUE(RestoresItsState(Quick([] { return Watermark(); })));
  EXPECT_TRUE(RestoresItsState(Quick([] { return Burst({.shrink_delay = 3min}); })));
  EXPECT_TRUE(RestoresItsState(Quick([] { return UnderAll(OnSeveralMetrics()); })));
}

}  // namespace bellows::contract_test
