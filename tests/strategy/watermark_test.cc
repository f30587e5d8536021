#include "bellows/strategy/watermark.h"

#include "bellows/testing/matchers.h"
#include "support/rig.h"

namespace bellows::watermark_test {

using namespace std::chrono_literals;
using namespace bellows::testing;
using ::testing::AllOf;
using ::testing::Each;

// Three instances, watched for long enough.
struct Cache : support::InstanceRig {
  explicit Cache(const WatermarkOptions& options = {})
      : Rig({}, Watermark(options), {.instances = 3, .boot_time = 30s}) {
    pool->EditSnapshots([this](Snapshot& snapshot) {
      snapshot.data_floor_instances = floor;
      snapshot.unsettled = rebalancing;
      for (std::size_t i = 0; i < snapshot.instances.size(); ++i) {
        snapshot.instances[i].signals = {{"memory", i == 0 ? first : rest}};
      }
    });
    RunFor(2min);
  }

  double first = 0.5;
  double rest = 0.5;
  std::optional<int> floor = 1;
  bool rebalancing = false;
};

TEST(Watermark, GrowsByOneForOneFullInstanceAndThenLetsThePoolSettle) {
  Cache cache;
  cache.first = 0.709;
  EXPECT_THAT(cache.Tick(), Holds());
  cache.first = 0.95;
  EXPECT_EQ(Explain(cache.Tick()), "grow 3 -> 4: memory at 95%, above the high mark of 70%");
  cache.rebalancing = true;
  EXPECT_THAT(cache.RunFor(10min), Each(AllOf(Holds(), HeldBy(Guard::kUnsettled))));
  cache.rebalancing = false;
  EXPECT_THAT(cache.RunFor(45s), Each(Holds()));
  EXPECT_THAT(cache.Tick(), GrowsTo(5));
}

TEST(Watermark, ShrinksByOneOnceAllAreLowAndStopsAtTheFloor) {
  Cache cache;
  cache.rest = 0.1;
  EXPECT_THAT(cache.Tick(), Holds());
  cache.first = 0.1;
  cache.floor = 2;
  EXPECT_THAT(cache.Tick(), AllOf(ShrinksTo(2), Because(Reason::kLowMark)));
  EXPECT_THAT(cache.RunFor(10min).back(), AllOf(HoldsAt(2), HeldBy(Guard::kDataFloor)));
}

TEST(Watermark, GrowsButNeverShrinksOnUnreadableData) {
  for (const double unreadable : {double{NAN}, -1.0}) {
    Cache cache;
    cache.first = unreadable;
    cache.rest = 0.1;
    EXPECT_THAT(cache.Tick(), AllOf(Holds(), IsBlind(), Because(Reason::kBadSample)));
    cache.rest = 0.9;
    EXPECT_THAT(cache.Tick(), GrowsTo(4));
  }
}

TEST(Watermark, NeedsAFloorUnlessTheDataIsReplicated) {
  Cache distributed;
  Cache replicated(
      {.resource = WatermarkOptions::Resource::kCpu, .layout = DataLayout::kReplicated});
  for (Cache* cache : {&distributed, &replicated}) {
    cache->first = cache->rest = 0.1;
    cache->floor.reset();
  }
  EXPECT_EQ(Explain(distributed.Tick()), "hold 3: the data floor is missing (held by data health)");
  EXPECT_THAT(replicated.Tick(), ShrinksTo(2));
}

TEST(Watermark, DoesNotStepDownIntoTheHighMark) {
  Cache cache({.high = 0.7, .low = 0.6});
  cache.first = cache.rest = 0.5;
  EXPECT_THAT(cache.Tick(), HoldsAt(3));
  cache.first = cache.rest = 0.45;
  EXPECT_THAT(cache.Tick(), ShrinksTo(2));
}

TEST(Watermark, WaitsForABootThatOnlyTheListShows) {
  support::CountRig rig({}, Watermark({.settle_time = 0s}), {.instances = 2, .boot_time = 10min});
  rig.pool->SetSignal({"memory", 0.9});
  rig.pool->EditSnapshots([](Snapshot& snapshot) { snapshot.ready_instances.reset(); });
  rig.RunFor(5min);
  EXPECT_EQ(rig.pool->size(), 3);
}

TEST(Watermark, LeavesAnUpgradeAtZeroAlone) {
  support::CountRig rig({}, Watermark());
  rig.pool->EditSnapshots([](Snapshot& snapshot) { snapshot.unsettled = true; });
  EXPECT_THAT(rig.Tick(), HoldsAt(0));
  rig.pool->EditSnapshots(nullptr);
  EXPECT_THAT(rig.Tick(), GrowsTo(1));
}

TEST(Watermark, SaysWhyReplicatedDataCannotBeScaledOnMemory) {
  EXPECT_TRUE(support::FailsWith(Watermark({.layout = DataLayout::kReplicated})->Check(),
                                 absl::StatusCode::kInvalidArgument,
                                 "every instance holds all of it"));
  EXPECT_EQ(std::string(Watermark({.high = 0.2})->Check().message()),
            "watermark: high is 20%, but must be above 30%");
}

}  // namespace bellows::watermark_test
