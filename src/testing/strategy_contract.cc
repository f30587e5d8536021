#include "bellows/testing/strategy_contract.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "bellows/model/explain.h"
#include "bellows/strategy/archive.h"
#include "testing/check_failure.h"
#include "testing/closed_loop.h"

namespace bellows::testing {
namespace {

using internal::ClosedLoop;
using ::testing::AssertionResult;

AssertionResult OnBothKinds(const std::function<void(PoolKind)>& check) {
  return internal::RunCheck([&] {
    check(PoolKind::kCount);
    check(PoolKind::kInstances);
  });
}

void SetEverySignal(Snapshot& snapshot, double value, Duration age = {}) {
  const auto set = [&](std::vector<Signal>& signals) {
    for (Signal& signal : signals) {
      signal.value = value;
      signal.age = age;
    }
  };
  set(snapshot.signals);
  for (Instance& instance : snapshot.instances) set(instance.signals);
}

void RequireNoShrinking(const ClosedLoop& loop, const std::vector<Decision>& decisions,
                        std::string_view when) {
  for (const Decision& decision : decisions) {
    if (decision.shrinks()) loop.Fail(fmt::format("it shrank the pool {}", when), decision);
  }
}

void RequireRecovery(ClosedLoop& loop, const StrategyContract& contract, int heavy_size) {
  loop.Spoil(nullptr);
  const Decision last = loop.Light(contract.patience).back();
  // A strategy that never grew has nothing to give back.
  if (last.blind || (loop.size() >= heavy_size && loop.size() > contract.light_load_instances)) {
    loop.Fail("it did not recover once its input was sound again and the load light", last);
  }
}

// Compares every decision of two runs, up and down and through a blind spell.
void RequireSameRun(const StrategyContract& first, const StrategyContract& second, PoolKind kind,
                    std::string_view second_name) {
  ClosedLoop one(first, kind);
  ClosedLoop other(second, kind);
  for (ClosedLoop* loop : {&one, &other}) {
    loop->Heavy(first.patience / 2);
    loop->Spoil([](Snapshot& snapshot) {
      snapshot.load.reset();
      SetEverySignal(snapshot, 0, Duration::max());
    });
    loop->Heavy(2 * first.pool.interval);
    loop->Spoil(nullptr);
    loop->Light(first.patience / 2);
  }
  const auto [ours, theirs] = std::ranges::mismatch(
      one.decisions(), other.decisions(),
      // As text, since a bad sample's NaN does not equal itself.
      [](const Decision& a, const Decision& b) { return a == b || Explain(a) == Explain(b); });
  if (ours == one.decisions().end()) return;
  one.Fail(fmt::format("round {} differs; first {}, then a plain one\n  {}",
                       ours - one.decisions().begin(), second_name, Explain(*theirs)),
           *ours);
}

// The decisions with the highest target under the heavy load, and the lowest under the light one.
std::pair<Decision, Decision> Extremes(ClosedLoop& loop, Duration patience, bool pause_first) {
  const auto run = [&](std::vector<Decision> (ClosedLoop::*load)(Duration)) {
    if (pause_first) {
      loop.controller().Pause();
      (loop.*load)(patience);
      loop.controller().Resume();
    }
    return (loop.*load)(patience);
  };
  const std::vector<Decision> up = run(&ClosedLoop::Heavy);
  const std::vector<Decision> down = run(&ClosedLoop::Light);
  return {std::ranges::max(up, {}, &Decision::target_instances),
          std::ranges::min(down, {}, &Decision::target_instances)};
}

StrategyPtr RestartedEveryRound(const std::function<StrategyPtr()>& make) {
  return MakeStrategy(
      [make, strategy = make()](const Snapshot& snapshot, const Context& context) mutable {
        Archive saved;
        strategy->Persist(saved);
        strategy = make();
        Archive restored(saved.bytes());
        strategy->Persist(restored);
        restored.Require(restored.unread().empty(), "less was restored than saved");
        if (!restored.status().ok())
          throw std::runtime_error(std::string(restored.status().message()));
        return strategy->Propose(snapshot, context);
      });
}

}  // namespace

AssertionResult IsDeterministic(const StrategyContract& contract) {
  return OnBothKinds(
      [&](PoolKind kind) { RequireSameRun(contract, contract, kind, "a repeated run"); });
}

AssertionResult RestoresItsState(const StrategyContract& contract) {
  StrategyContract restarted = contract;
  restarted.make = [&] { return RestartedEveryRound(contract.make); };
  return OnBothKinds(
      [&](PoolKind kind) { RequireSameRun(contract, restarted, kind, "the restored run"); });
}

AssertionResult SurvivesMissingInput(const StrategyContract& contract) {
  return OnBothKinds([&](PoolKind kind) {
    ClosedLoop loop(contract, kind);
    loop.Heavy(contract.patience);
    const int heavy_size = loop.size();
    const auto blind = [&](std::string_view when, const std::function<void(Snapshot&)>& spoil) {
      loop.Spoil(spoil);
      RequireNoShrinking(loop, loop.Heavy(contract.patience / 2), when);
    };
    blind("while load and signals were absent", [](Snapshot& snapshot) {
      snapshot.load.reset();
      snapshot.signals.clear();
      for (Instance& instance : snapshot.instances) instance.signals.clear();
    });
    blind("while load and signals were stale", [](Snapshot& snapshot) {
      snapshot.load = Load{.age = Duration::max()};
      SetEverySignal(snapshot, 0, Duration::max());
    });
    blind("while signals were not a number", [](Snapshot& snapshot) {
      snapshot.load.reset();
      SetEverySignal(snapshot, std::numeric_limits<double>::quiet_NaN());
    });
    RequireRecovery(loop, contract, heavy_size);
  });
}

AssertionResult SurvivesAbsurdInput(const StrategyContract& contract) {
  return OnBothKinds([&](PoolKind kind) {
    ClosedLoop loop(contract, kind);
    loop.Heavy(contract.patience);
    const int heavy_size = loop.size();
    const Duration round = contract.pool.interval;
    constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();
    for (const std::int64_t jobs : {std::int64_t{1} << 31, std::int64_t{1} << 32, kMost}) {
      loop.Spoil([jobs](Snapshot& snapshot) {
        if (snapshot.load) snapshot.load->queued = jobs;
      });
      RequireNoShrinking(loop, loop.Heavy(round), fmt::format("with {} jobs queued", jobs));
    }
    loop.Spoil([](Snapshot& snapshot) {
      const Seconds aeons(1e300);
      snapshot.load = {kMost, kMost, kMost, Duration::max(),
                       LoadTotals{kMost, kMost, kMost, kMost, aeons, aeons}};
    });
    RequireNoShrinking(loop, loop.Heavy(round), "with every count at its largest");
    // Whether a high signal means more load or less is the strategy's business.
    using Limits = std::numeric_limits<double>;
    for (const double value : {Limits::max(), Limits::infinity(), -Limits::infinity(), -1.0,
                               Limits::lowest(), Limits::denorm_min()}) {
      loop.Spoil([value](Snapshot& snapshot) { SetEverySignal(snapshot, value); });
      loop.Heavy(round);
    }
    RequireRecovery(loop, contract, heavy_size);
  });
}

AssertionResult DoesNotWindUpWhilePaused(const StrategyContract& contract) {
  return OnBothKinds([&](PoolKind kind) {
    ClosedLoop free(contract, kind);
    ClosedLoop paused(contract, kind);
    const auto [free_peak, free_trough] = Extremes(free, contract.patience, false);
    const auto [peak, trough] = Extremes(paused, contract.patience, true);
    if (peak.target_instances > free_peak.target_instances * 1.25 + 1) {
      paused.Fail(fmt::format("it overshot after a pause; unpaused, it peaks at {}",
                              free_peak.target_instances),
                  peak);
    }
    if (trough.target_instances < free_trough.target_instances * 0.75 - 1) {
      paused.Fail(fmt::format("it undershot after a pause; unpaused, it keeps at least {}",
                              free_trough.target_instances),
                  trough);
    }
  });
}

AssertionResult SettlesUnderSteadyLoad(const StrategyContract& contract) {
  return OnBothKinds([&](PoolKind kind) {
    ClosedLoop loop(contract, kind);
    for (const auto load : {&ClosedLoop::Heavy, &ClosedLoop::Light}) {
      (loop.*load)(contract.patience);
      std::vector<Decision> changes = (loop.*load)(contract.patience / 2);
      std::erase_if(changes, [](const Decision& decision) { return decision.holds(); });
      if (changes.size() <= 1) continue;
      loop.Fail(fmt::format("it made {} more changes under a steady load, first\n  {}",
                            changes.size(), Explain(changes[0])),
                changes[1]);
    }
  });
}

AssertionResult GrowsUnderOverload(const StrategyContract& contract) {
  return OnBothKinds([&](PoolKind kind) {
    ClosedLoop loop(contract, kind);
    const Decision last = loop.Heavy(contract.patience).back();
    if (loop.size() >= contract.heavy_load_instances * contract.least_cover) return;
    loop.Fail(fmt::format("it has {} instances for a load that fills {}", loop.size(),
                          contract.heavy_load_instances),
              last);
  });
}

AssertionResult GivesCapacityBack(const StrategyContract& contract) {
  return OnBothKinds([&](PoolKind kind) {
    ClosedLoop loop(contract, kind);
    loop.Heavy(contract.patience);
    const int heavy_size = loop.size();
    const Decision last = loop.Light(contract.patience).back();
    if (loop.size() * 2 <= heavy_size) return;
    loop.Fail(fmt::format("it keeps {} of {} instances for a load that fills {}", loop.size(),
                          heavy_size, contract.light_load_instances),
              last);
  });
}

}  // namespace bellows::testing
