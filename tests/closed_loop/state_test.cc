// What the strategies keep between rounds: it stops allocating, and survives any restored bytes.

#include <gtest/gtest.h>

#include "bellows/strategy/archive.h"
#include "closed_loop/built_ins.h"
#include "support/heap.h"

namespace bellows::state_test {

using namespace built_ins;

StrategyPtr Everything() {
  return UnderAll(Max(Target({.metrics = {{}, {.signal = "memory"}}}), Watermark(),
                      Burst({.stable_window = 6s, .shrink_delay = 1min})));
}

// A pool that follows each proposal at once, under a sawtooth of load.
struct Driver {
  Proposal Round(Strategy& strategy) {
    const int jobs = round % 40;
    snapshot.load = Load{.busy_slots = std::min(jobs, size), .queued = std::max(jobs - size, 0)};
    snapshot.signals[0].value = 1.0 * jobs / std::max(size, 1);
    const Proposal proposal = strategy.Propose(snapshot, {.now = {Time(15s * round++)},
                                                          .max_instances = 100,
                                                          .current_instances = size,
                                                          .ready_instances = size,
                                                          .capacity_slots = size});
    if (proposal.kind == Proposal::Kind::kSize) size = std::min(proposal.instances, 100);
    return proposal;
  }

  Snapshot snapshot = {.signals = {{"memory"}}, .data_floor_instances = 1};
  int round = 0;
  int size = 1;
};

TEST(State, StopsAllocatingOnceWarm) {
  std::vector<StrategyPtr> all;
  all.push_back(Everything());
  all.push_back(Target());
  all.push_back(RateLimit(Stabilize(Burst(), {.shrink_window = 1min}), {.shrink_instances = 9}));
  for (const StrategyPtr& strategy : all) {
    Driver driver;
    while (driver.round < 400) driver.Round(*strategy);
    const std::int64_t before = support::Allocations();
    while (driver.round < 800) driver.Round(*strategy);
    EXPECT_EQ(support::Allocations(), before);
  }
}

TEST(State, IsRefusedOrHarmlessWhenDamaged) {
  const StrategyPtr original = Everything();
  Driver driver;
  while (driver.round < 50) driver.Round(*original);
  Archive saved;
  original->Persist(saved);

  // The longest encodings, of the greatest and the least integer.
  const std::string greatest = "\xfe" + std::string(8, '\xff') + '\x01';
  const std::string least = std::string(9, '\xff') + '\x01';
  int accepted = 0;
  for (std::size_t at = 0; at < saved.bytes().size(); ++at) {
    for (const std::string& number : {greatest, least, std::string("\x01"), std::string("\x7e")}) {
      std::size_t end = at;
      while ((saved.bytes()[end] & 0x80) != 0) ++end;
      const std::string bytes = std::string(saved.bytes()).replace(at, end - at + 1, number);
      const StrategyPtr strategy = Everything();
      Archive damaged(bytes);
      strategy->Persist(damaged);
      if (!damaged.status().ok()) continue;
      ++accepted;
      Driver later = driver;
      for (int i = 0; i < 2; ++i) EXPECT_GE(later.Round(*strategy).instances, 0);
    }
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace bellows::state_test
