// Every strategy under every combinator, on both kinds of pool.

#include "closed_loop/built_ins.h"
#include "support/rig.h"

namespace bellows::matrix_test {

using namespace built_ins;
using ::testing::AllOf;
using ::testing::Ge;
using ::testing::Le;

// Runs half an hour of steady load. A pool may overshoot once, and must then rest.
template <typename Rig>
int SettledSize(Rig& rig, int jobs) {
  SCOPED_TRACE(std::to_string(jobs) + " jobs");
  rig.pool->SetDemand(jobs, 1min);
  std::vector<Decision> changes = rig.RunFor(25min);
  std::erase_if(changes, [](const Decision& decision) { return decision.holds(); });
  int reversals = 0;
  for (std::size_t i = 1; i < changes.size(); ++i) {
    if (changes[i].grows() != changes[i - 1].grows()) ++reversals;
  }
  EXPECT_LE(reversals, 1) << ::testing::PrintToString(changes);
  const int size = rig.pool->size();
  for (const Decision& decision : rig.RunFor(5min)) {
    EXPECT_EQ(decision.target_instances, size) << decision;
  }
  return rig.pool->size();
}

template <typename Rig>
void RiseAndFall(const std::function<StrategyPtr()>& make, bool sleeps) {
  Rig rig({.interval = 30s}, make(), {.instances = 2, .boot_time = 30s});
  rig.pool->EditSnapshots(AddSignals);
  EXPECT_THAT(SettledSize(rig, 12), AllOf(Ge(12), Le(24)));
  EXPECT_THAT(SettledSize(rig, 2), AllOf(Ge(2), Le(6)));
  if (sleeps) {
    rig.pool->EditSnapshots([](Snapshot& pool) {
      AddSignals(pool);
      pool.data_floor_instances = 0;
    });
    EXPECT_EQ(SettledSize(rig, 0), 0);
    EXPECT_THAT(SettledSize(rig, 2), AllOf(Ge(2), Le(6)));
  }
  EXPECT_EQ(rig.pool->interrupted_jobs(), 0);
}

class Matrix : public ::testing::TestWithParam<std::size_t> {};

TEST_P(Matrix, ReachesTheSizeThatTheLoadNeedsReturnsAndDoesNotFlap) {
  for (const auto& combinator : kCombinators) {
    SCOPED_TRACE(combinator.name);
    const auto make = [&] { return combinator.make(kStrategies[GetParam()].make()); };
    const bool sleeps = combinator.name == "scale_to_zero";
    RiseAndFall<support::CountRig>(make, sleeps);
    SCOPED_TRACE("on a pool of instances");
    RiseAndFall<support::InstanceRig>(make, sleeps);
  }
}

INSTANTIATE_TEST_SUITE_P(BuiltIn, Matrix, ::testing::Range(std::size_t{0}, kStrategies.size()),
                         [](const auto& each) { return kStrategies[each.param].name; });

}  // namespace bellows::matrix_test
