#include "testing/closed_loop.h"

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

#include "base/option_check.h"
#include "bellows/model/explain.h"
#include "strategy/refusal.h"
#include "testing/check_failure.h"

namespace bellows::internal {
namespace {

void RequireSoundSetUp(const absl::Status& status) {
  if (!status.ok()) throw CheckFailure(std::string(status.message()));
}

// The planner quietly mends such proposals, but in a test they are worth knowing about.
StrategyPtr RefuseInvalidProposals(std::shared_ptr<Strategy> strategy) {
  return MakeStrategy([strategy = std::move(strategy)](const Snapshot& snapshot,
                                                       const Context& context) {
    const Proposal proposal = strategy->Propose(snapshot, context);
    if (proposal.kind == Proposal::Kind::kSize && proposal.instances < 0) {
      throw std::range_error(fmt::format("it proposed the negative size {}", proposal.instances));
    }
    for (const std::size_t victim : proposal.victims) {
      if (victim < snapshot.instances.size()) continue;
      throw std::range_error(fmt::format("it named victim {}, which is not listed", victim));
    }
    return proposal;
  });
}

}  // namespace

ClosedLoop::ClosedLoop(const testing::StrategyContract& contract, PoolKind kind)
    : contract_(contract), kind_(kind) {
  RequireSoundSetUp(OptionCheck("contract")
                        .Require(contract.make != nullptr, "make", "null", "set")
                        .AtLeast("patience", contract.patience, 4 * Seconds(contract.pool.interval))
                        .AtLeast("light_load_instances", contract.light_load_instances, 0)
                        .Above("heavy_load_instances", contract.heavy_load_instances,
                               contract.light_load_instances)
                        .status());
  StrategyPtr strategy = contract.make();
  RequireSoundSetUp(CheckStrategy(strategy));

  PoolOptions options = contract.pool;
  options.launch_id_seed = 1;
  const auto attach = [&](auto pool) {
    pool_ = pool;
    auto controller =
        Controller::Create(options, RefuseInvalidProposals(std::move(strategy)), std::move(pool));
    RequireSoundSetUp(controller.status());
    controller_ = *std::move(controller);
  };
  const testing::FakePoolOptions fake = {.instances = contract.light_load_instances,
                                         .slots_per_instance = options.slots_per_instance,
                                         .boot_time = contract.boot_time};
  if (kind == PoolKind::kCount) {
    attach(std::make_shared<testing::FakePool>(fake));
  } else {
    attach(std::make_shared<testing::FakeInstancePool>(fake));
  }
  Spoil(nullptr);
}

std::vector<Decision> ClosedLoop::Run(int load_instances, Duration duration) {
  const Duration interval = contract_.pool.interval;
  // Jobs outlast a round, so that draining takes time.
  pool_->SetDemand(ToCount(std::int64_t{load_instances} * contract_.pool.slots_per_instance),
                   2 * interval);
  std::vector<Decision> made;
  for (Duration passed{}; passed < duration; passed += interval) {
    const Decision& decision = made.emplace_back(controller_->Tick(pool_->now()));
    decisions_.push_back(decision);
    if (decision.cause.reason == Reason::kError) {
      const absl::Status error = controller_->last_report().value_or(RoundReport{}).error;
      Fail(error.ok() ? "a round failed" : std::string(error.message()), decision);
    }
    pool_->Advance(interval);
  }
  return made;
}

void ClosedLoop::Spoil(const std::function<void(Snapshot&)>& spoil) {
  pool_->EditSnapshots([add = contract_.add_signals, spoil](Snapshot& snapshot) {
    if (add) add(snapshot);
    if (spoil) spoil(snapshot);
  });
}

void ClosedLoop::Fail(std::string_view problem, const Decision& decision) const {
  throw CheckFailure(fmt::format("on a pool {}, {}\n  {}",
                                 kind_ == PoolKind::kCount ? "with only a count" : "of instances",
                                 problem, Explain(decision)));
}

}  // namespace bellows::internal
