// Any saved state is either refused and leaves no trace, or is safe to run on and to save again.
// The first byte picks the strategy and the kind of pool. The rest is sealed in a sound frame,
// since no fuzzer would guess a checksum.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "bellows/control/planner.h"
#include "bellows/model/explain.h"
#include "bellows/strategy/adaptive.h"
#include "bellows/strategy/backlog.h"
#include "bellows/strategy/burst.h"
#include "bellows/strategy/combinators.h"
#include "bellows/strategy/target.h"
#include "bellows/strategy/watermark.h"
#include "control/state/envelope.h"

namespace bellows::state_fuzzer {

using namespace std::chrono_literals;

constexpr int kMaxInstances = 8;
// The corpus holds states that were saved after this many rounds.
constexpr int kRoundsBefore = 12;

StrategyPtr PickStrategy(int choice) {
  switch (choice % 5) {
    case 0:
      return Backlog({.backlog_timeout = 0s, .idle_timeout = 30s});
    case 1:
      return Target();
    case 2:
      return Burst({.stable_window = 6s, .shrink_delay = 30s});
    case 3:
      return Adaptive();
    default:
      return ScaleToZero(RateLimit(Stabilize(Spare(Watermark())), {.grow_share = 0.5}));
  }
}

Planner MakePlanner(int choice) {
  const PoolOptions options = {
      .max_instances = kMaxInstances, .drain_timeout = 1min, .launch_id_seed = 0};
  const PoolKind kind = choice % 2 == 0 ? PoolKind::kInstances : PoolKind::kCount;
  return Planner::Create(options, PickStrategy(choice / 2), kind).value();
}

Snapshot PoolInRound(int round) {
  const std::int64_t total = std::int64_t{10} * round;
  return {.requested_instances = 2 + round % 3,
          .load = Load{.busy_slots = 2,
                       .queued = std::int64_t{round % 4} * 3,
                       .totals = LoadTotals{total, total, round, total, 30s * round, 9s * round}},
          .signals = {{"memory", round % 5 * 0.2}},
          .instances = {{.id = "a", .busy_slots = round % 2},
                        {.id = "b", .state = static_cast<InstanceState>(round / 3 % 6)},
                        {.id = "c", .state = InstanceState::kDraining, .busy_slots = 1}},
          .data_floor_instances = 1};
}

void RunRounds(Planner& planner, int first, int count) {
  Plan plan;
  for (int round = first; round < first + count; ++round) {
    const Now now = {Time(15s * round), WallTime(15s * round)};
    if (!planner.Next(PoolInRound(round), now, plan).ok()) std::abort();
    const Decision& decision = plan.decision;
    if (decision.target_instances < 0 || Explain(decision).empty()) std::abort();
    if (decision.grows() && decision.target_instances > kMaxInstances) std::abort();
    for (const Action& action : plan.actions) {
      planner.Confirm(action, round % 3 == 0 ? absl::UnavailableError("") : absl::OkStatus());
    }
  }
}

void Check(int choice, std::string_view payload) {
  Planner planner = MakePlanner(choice);
  const std::string cold = planner.Save().value();
  if (!planner.Restore(internal::SealState(payload).value()).ok()) {
    if (planner.Save().value() != cold) std::abort();
    // As a whole file, it tries the frame.
    if (!planner.Restore(payload).ok()) return;
  }
  RunRounds(planner, kRoundsBefore, 8);
  const std::string later = planner.Save().value();
  // Absurd history may have led to state that is refused in turn, but never to a crash.
  MakePlanner(choice).Restore(later).IgnoreError();
}

}  // namespace bellows::state_fuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size > 0) bellows::state_fuzzer::Check(data[0], std::string(data + 1, data + size));
  return 0;
}
