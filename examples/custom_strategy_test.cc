// Tests a strategy of your own: one decision, the contract, and a comparison with `backlog`.

#include <bellows/sim/shapes.h>
#include <bellows/strategy/backlog.h>
#include <bellows/strategy/combinators.h>
#include <bellows/testing/compare.h>
#include <bellows/testing/fake_pool.h>
#include <bellows/testing/matchers.h>
#include <bellows/testing/strategy_contract.h>

#include <algorithm>
#include <cmath>

namespace {

using namespace bellows;
using namespace bellows::testing;
using namespace std::chrono_literals;
using ::testing::AllOf;

// A slot for every job, and the square root of that to spare.
Proposal SquareRootStaffing(const Snapshot& pool, const Context& context) {
  const Reading<Load> load = ReadLoad(pool, context);
  if (!load.value) return Proposal::Unknown(load.problem);
  const double jobs =
      static_cast<double>(load.value->busy_slots) + static_cast<double>(load.value->queued);
  const double instances = std::ceil((jobs + std::sqrt(jobs)) / context.slots_per_instance);
  return Proposal::Size(static_cast<int>(std::min<double>(instances, context.max_instances)),
                        {.text = "{} jobs and their square root", .facts = {jobs}});
}

StrategyPtr MakeMine() {
  return Stabilize(MakeStrategy(SquareRootStaffing), {.shrink_window = 2min});
}

TEST(Mine, GrowsAtOnceAndShrinksLater) {
  const auto pool = std::make_shared<FakeInstancePool>(FakePoolOptions{.instances = 4});
  const auto controller = Controller::Create({}, MakeMine(), pool);
  ASSERT_TRUE(controller.ok()) << controller.status();

  pool->Submit(9, 10s);
  EXPECT_THAT((*controller)->Tick(pool->now()), GrowsTo(12));
  pool->Advance(15s);
  EXPECT_THAT((*controller)->Tick(pool->now()), AllOf(Holds(), HeldBy(Guard::kStabilization)));
}

BELLOWS_STRATEGY_CONTRACT(Mine, {.make = MakeMine});

TEST(Mine, IsAMatchForBacklog) {
  const auto jobs = sim::MakeJobs({.shape = sim::Shape::kBursts, .span = 6h});
  ASSERT_TRUE(jobs.ok()) << jobs.status();
  const Comparison run = Compare(*jobs, MakeMine(), Backlog(), {.boot_time = 30s});
  EXPECT_THAT(run, AllOf(IsNoDearer(0.05), HasNoMoreLateJobs()));
  std::cout << run << "\n";  // Both scores, and the first round in which they differ.
}

}  // namespace
