// State that format 1 saved must open for good. Never rewrite a file in samples/: add new ones.

#include <fmt/core.h>

#include "bellows/control/planner.h"
#include "bellows/control/state_file.h"
#include "bellows/strategy/adaptive.h"
#include "bellows/strategy/backlog.h"
#include "bellows/strategy/burst.h"
#include "bellows/strategy/combinators.h"
#include "bellows/strategy/target.h"
#include "bellows/strategy/watermark.h"
#include "support/rig.h"

namespace bellows::samples_test {

using namespace std::chrono_literals;

constexpr int kRoundsBefore = 60;

struct Sample {
  std::string name;
  PoolKind kind;
  StrategyPtr (*strategy)();
  // The target and actions of each round after the restart, and any budget that is left at first.
  std::string later;
};

const std::vector<Sample> kSamples = {
    {"backlog", PoolKind::kInstances, [] { return Backlog({.idle_timeout = 2min}); },
     "1 drain 2 drain 3 drain 4 drain 5, 1, 1, 1 release 0, 1 drain 2 drain 3 drain 4 drain 5, 1, "
     "1, 1 release 0"},
    {"target", PoolKind::kCount,
     [] { return Target({.behavior = ScalingBehavior{.shrink = {.window = 1min}}}); },
     "6, 3, 3, 3, 3, 3, 3, 3"},
    {"watermark", PoolKind::kCount, [] { return Watermark(); }, "5, 5, 5, 5, 5, 5, 5, 5"},
    {"burst", PoolKind::kCount, [] { return Burst(); }, "15, 15, 3, 3, 3, 3, 3, 3"},
    {"adaptive", PoolKind::kCount, [] { return Adaptive({.boot_time = 30s}); },
     "6 budget 0.38, 6, 6, 6, 6, 6, 6, 6"},
    {"combinators", PoolKind::kCount,
     [] {
       StrategyPtr inner = Stabilize(Spare(Fixed(0)), {.shrink_window = 1min});
       return ScaleToZero(RateLimit(std::move(inner), {.shrink_instances = 1}));
     },
     "6, 5, 5, 5, 5, 5, 5, 5"},
};

std::string PathOf(const Sample& sample) {
  return BELLOWS_SOURCE_DIR "/tests/control/samples/format1_" + sample.name + ".state";
}

Planner Cold(const Sample& sample) {
  const PoolOptions options = {
      .name = "sample", .max_instances = 20, .drain_timeout = 2min, .launch_id_seed = 0};
  return Planner::Create(options, sample.strategy(), sample.kind).value();
}

// Six instances that ignore the planner. One is draining, and a backlog ends just before the save.
Snapshot PoolInRound(int round, PoolKind kind) {
  const bool peak = round >= kRoundsBefore - 9 && round < kRoundsBefore - 2;
  Snapshot pool = {.requested_instances = 6,
                   .load = Load{.busy_slots = peak ? 6 : 2, .queued = peak ? 4 : 0},
                   .signals = {{"memory", peak ? 0.9 : 0.2}},
                   .data_floor_instances = 1};
  if (kind == PoolKind::kCount) return pool;
  for (int i = 0; i < 6; ++i) {
    const int busy = i < pool.load->busy_slots ? 1 : 0;
    pool.instances.push_back({.id = std::to_string(i), .busy_slots = busy});
  }
  if (round >= kRoundsBefore - 5) pool.instances[0].state = InstanceState::kDraining;
  return pool;
}

std::string Story(Planner& planner, PoolKind kind, int first_round, int rounds,
                  Duration steady_origin = {}) {
  std::string story;
  Plan plan;
  for (int round = first_round; round < first_round + rounds; ++round) {
    const Now now = {Time(15s * round + steady_origin), WallTime(15s * round)};
    EXPECT_TRUE(planner.Next(PoolInRound(round, kind), now, plan).ok());
    story += fmt::format("{}{}", story.empty() ? "" : ", ", plan.decision.target_instances);
    if (round == first_round && plan.decision.objective) {
      story += fmt::format(" budget {:.2f}", plan.decision.objective->budget_left.value());
    }
    for (const Action& action : plan.actions) {
      if (!action.id.empty()) story += fmt::format(" {} {}", Name(action.kind), action.id);
      // Refusing resizes as conflicts starts no timer, so the targets are the strategy's own.
      planner.Confirm(action, kind == PoolKind::kCount ? absl::AbortedError("") : absl::OkStatus());
    }
  }
  return story;
}

TEST(Samples, OfFormatOneOpenAndDecideAsTheyDid) {
  for (const Sample& sample : kSamples) {
    SCOPED_TRACE(sample.name);
    const absl::StatusOr<std::string> state = ReadStateFile(PathOf(sample));
    ASSERT_EQ(state.status(), absl::OkStatus());
    EXPECT_EQ(state->at(8), 1);
    Planner restored = Cold(sample);
    ASSERT_EQ(restored.Restore(*state), absl::OkStatus());
    // A later process may have another steady clock.
    EXPECT_EQ(Story(restored, sample.kind, kRoundsBefore, 8, -100h), sample.later);
    Planner cold = Cold(sample);
    EXPECT_NE(Story(cold, sample.kind, kRoundsBefore, 8), sample.later);
  }
}

// Run it with --gtest_also_run_disabled_tests after adding a sample to the list.
TEST(Samples, DISABLED_WriteThoseThatAreMissing) {
  for (const Sample& sample : kSamples) {
    if (std::filesystem::exists(PathOf(sample))) continue;
    Planner planner = Cold(sample);
    Story(planner, sample.kind, 0, kRoundsBefore);
    EXPECT_EQ(WriteStateFile(PathOf(sample), planner.Save().value()), absl::OkStatus());
    fmt::print("{} goes on: {}\n", sample.name, Story(planner, sample.kind, kRoundsBefore, 8));
  }
}

}  // namespace bellows::samples_test
