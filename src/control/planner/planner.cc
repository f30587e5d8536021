#include "bellows/control/planner.h"

#include <fmt/core.h>

#include <iterator>
#include <utility>

#include "base/contain.h"
#include "base/option_check.h"
#include "base/text.h"
#include "bellows/model/explain.h"
#include "control/planner/driver.h"
#include "control/planner/guards.h"
#include "control/planner/health.h"
#include "control/planner/planner_clock.h"
#include "control/planner/planner_internal.h"
#include "control/planner/snapshot_check.h"
#include "control/state/envelope.h"
#include "strategy/refusal.h"

namespace bellows {

absl::Status internal::CheckUpdate(std::string_view name, const PoolOptions& options,
                                   const StrategyPtr& strategy) {
  RETURN_IF_ERROR(Check(options));
  RETURN_IF_ERROR(OptionCheck("pool")
                      .Require(options.name == name, "name", options.name,
                               Printable(name) + ", since it cannot change")
                      .status());
  return strategy ? Contain([&] { return strategy->Check(); }) : absl::OkStatus();
}

class Planner::Impl {
 public:
  Impl(PoolOptions options, StrategyPtr strategy, PoolKind kind)
      : memory_(std::move(options), kind), strategy_(std::move(strategy)) {}

  absl::Status Next(const Snapshot& snapshot, Now now, Plan& plan) {
    plan.actions.clear();
    plan.events.clear();
    if (absl::Status status = Admit(snapshot); !status.ok()) {
      plan.decision = internal::FailedRound(last_instances_, "the snapshot is inconsistent");
      return status;
    }
    internal::PlannerState& planner = memory_.planner;
    planner.after_gap = memory_.clock.Advance(now, planner.options.interval);
    planner.now = memory_.clock.now();
    const bool leaves_standby = planner.standby && !snapshot.standby;
    const internal::Census census = Observe(snapshot);
    const internal::Bounds bounds = internal::BoundsInForce(planner.options, census);
    last_instances_ = census.current_instances;
    memory_.guards.NoteRound(planner);
    plan.status = memory_.health.Observe(snapshot, census, bounds, planner);

    Context context = MakeContext(census, bounds);
    context.now = {.steady = planner.now, .wall = now.wall};
    context.after_gap = planner.after_gap || leaves_standby || memory_.strategy_missed_round;
    Proposal proposal;
    const absl::Status asked =
        internal::ContainVoid([&] { proposal = strategy_->Propose(snapshot, context); });
    memory_.strategy_missed_round = !asked.ok();
    if (asked.ok()) {
      plan.decision = memory_.guards.Apply(proposal, snapshot, census, bounds, planner);
      ForgetOldFailures(plan.decision, census);
      memory_.driver->Act(snapshot, proposal.victims, planner, plan);
    } else {
      plan.decision = internal::FailedRound(last_instances_, "the strategy failed");
    }
    CollectEvents(plan.events);
    return internal::Blame("the strategy", asked);
  }

  void Confirm(const Action& action, const absl::Status& outcome) {
    memory_.driver->Confirm(action, outcome, memory_.planner);
  }

  absl::Status ReleaseDrained(const Snapshot& snapshot, Plan& plan) {
    plan.actions.clear();
    if (!memory_.clock.started()) return absl::FailedPreconditionError("no round has run yet");
    RETURN_IF_ERROR(Admit(snapshot));
    Observe(snapshot);
    memory_.driver->ReleaseDrained(snapshot, memory_.planner, plan);
    return absl::OkStatus();
  }

  void TakeBackDrains(Plan& plan) {
    plan.actions.clear();
    memory_.driver->TakeBackDrains(memory_.planner, plan);
  }

  void CollectEvents(std::vector<Event>& events) {
    std::vector<Event>& pending = memory_.planner.events;
    std::move(pending.begin(), pending.end(), std::back_inserter(events));
    pending.clear();
  }

  absl::Status Update(PoolOptions new_options, StrategyPtr strategy) {
    RETURN_IF_ERROR(internal::CheckUpdate(options().name, new_options, strategy));
    memory_.planner.options = std::move(new_options);
    if (strategy) {
      strategy_ = std::move(strategy);
      memory_.strategy_missed_round = true;
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> Save() {
    Archive history;
    RETURN_IF_ERROR(PersistStrategy(history));
    Archive archive;
    std::string history_bytes = history.bytes();
    archive(memory_, history_bytes);
    return internal::SealState(archive.bytes());
  }

  absl::Status Restore(std::string_view state) {
    if (memory_.clock.started()) {
      return absl::FailedPreconditionError("saved state must be restored before the first round");
    }
    ASSIGN_OR_RETURN(const std::string_view payload, internal::OpenState(state));
    Archive archive(payload);
    Memory restored(options(), memory_.kind);
    std::string history;
    archive(restored, history);
    RETURN_IF_ERROR(CheckOwner(restored));
    if (!archive.Require(archive.unread().empty(), "bytes are left over")) return archive.status();
    RETURN_IF_ERROR(RestoreStrategy(history));
    memory_ = std::move(restored);
    return absl::OkStatus();
  }

  const PoolOptions& options() const { return memory_.planner.options; }

 private:
  // All that is saved, apart from the strategy's history.
  struct Memory {
    Memory(PoolOptions options, PoolKind pool_kind)
        : kind(pool_kind),
          driver(kind == PoolKind::kCount ? internal::MakeCountDriver()
                                          : internal::MakeInstanceDriver(options)) {
      planner.options = std::move(options);
    }

    void Persist(Archive& archive) {
      archive.Begin("planner", 1);
      archive(planner.options.name, kind, clock, strategy_missed_round);
      archive(planner.now, planner.standby, planner.changed_outside, planner.growth,
              planner.shrinking, planner.last_serial);
      archive(guards, health, *driver);
    }

    PoolKind kind;
    bool strategy_missed_round = true;
    std::unique_ptr<internal::Driver> driver;
    internal::PlannerClock clock;
    internal::PlannerState planner;
    internal::Guards guards;
    internal::Health health;
  };

  absl::Status Admit(const Snapshot& snapshot) {
    RETURN_IF_ERROR(internal::CheckSnapshot(snapshot));
    return memory_.driver->Admit(snapshot);
  }

  internal::Census Observe(const Snapshot& snapshot) {
    internal::PlannerState& planner = memory_.planner;
    const auto paused = [&](Paused direction) {
      const auto covers = [&](Paused which) {
        return which == direction || which == Paused::kFully;
      };
      return covers(planner.options.paused) || covers(snapshot.paused);
    };
    planner.growing_paused = paused(Paused::kGrowing);
    planner.shrinking_paused = paused(Paused::kShrinking);
    planner.standby = snapshot.standby;
    return memory_.driver->Observe(snapshot, planner);
  }

  Context MakeContext(const internal::Census& census, const internal::Bounds& bounds) const {
    return {.pool_name = options().name,
            .pool_kind = memory_.kind,
            .min_instances = bounds.min_instances,
            .max_instances = bounds.max_instances,
            .min_slots = options().min_slots,
            .slots_per_instance = options().slots_per_instance,
            .max_signal_age = options().max_signal_age,
            .current_instances = census.current_instances,
            .ready_instances = census.ready_instances,
            .booting_instances = census.booting_instances,
            .draining_instances = census.draining_instances,
            .capacity_slots = census.capacity_slots,
            .draining_busy_slots = census.draining_busy_slots,
            .instances = census.statuses};
  }

  // Otherwise a pool whose demand went away would be reported as failing for ever.
  void ForgetOldFailures(const Decision& decision, const internal::Census& census) {
    internal::PlannerState& planner = memory_.planner;
    const bool wants_more =
        decision.grows() || decision.wanted_instances > census.current_instances;
    if (!wants_more && census.booting_instances == 0 &&
        !planner.growth.BackingOff(options().backoff, planner.now)) {
      planner.growth.failures = 0;
    }
  }

  static absl::Status Foreign(const std::string& source) {
    return absl::FailedPreconditionError("saved state is foreign: it is from " + source);
  }

  absl::Status CheckOwner(const Memory& restored) const {
    const std::string& owner = restored.planner.options.name;
    if (owner == options().name && restored.kind == memory_.kind) return absl::OkStatus();
    if (owner == options().name) return Foreign("the other kind of pool");
    return Foreign(fmt::format("the pool {}, not {}", internal::QuotedText(owner),
                               internal::QuotedText(options().name)));
  }

  absl::Status PersistStrategy(Archive& archive) {
    const absl::Status status = internal::ContainVoid([&] { strategy_->Persist(archive); });
    return status.ok() ? archive.status() : internal::Blame("the strategy", status);
  }

  absl::Status RestoreStrategy(std::string_view history) {
    Archive cold;
    RETURN_IF_ERROR(PersistStrategy(cold));
    if (history.empty() != cold.bytes().empty()) return Foreign("another strategy");
    Archive saved(history);
    absl::Status status = PersistStrategy(saved);
    if (status.ok() && !saved.unread().empty()) status = Foreign("another strategy");
    if (!status.ok()) {
      // It has been partly overwritten.
      Archive undo(cold.bytes());
      PersistStrategy(undo).IgnoreError();
    }
    return status;
  }

  Memory memory_;
  StrategyPtr strategy_;
  // The size in the latest round that was observed.
  int last_instances_ = 0;
};

absl::StatusOr<Planner> Planner::Create(PoolOptions options, StrategyPtr strategy, PoolKind kind) {
  RETURN_IF_ERROR(Check(options));
  RETURN_IF_ERROR(internal::Contain([&] { return internal::CheckStrategy(strategy); }));
  return Planner(std::make_unique<Impl>(std::move(options), std::move(strategy), kind));
}

Planner::Planner(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Planner::Planner(Planner&& other) noexcept = default;
Planner& Planner::operator=(Planner&& other) noexcept = default;
Planner::~Planner() = default;

absl::Status Planner::Next(const Snapshot& snapshot, Now now, Plan& plan) {
  return impl_->Next(snapshot, now, plan);
}

void Planner::Confirm(const Action& action, const absl::Status& outcome) {
  impl_->Confirm(action, outcome);
}

absl::Status Planner::ReleaseDrained(const Snapshot& snapshot, Plan& plan) {
  return impl_->ReleaseDrained(snapshot, plan);
}

void Planner::TakeBackDrains(Plan& plan) { impl_->TakeBackDrains(plan); }

void Planner::CollectEvents(std::vector<Event>& events) { impl_->CollectEvents(events); }

absl::Status Planner::Update(PoolOptions options, StrategyPtr strategy) {
  return impl_->Update(std::move(options), std::move(strategy));
}

absl::StatusOr<std::string> Planner::Save() { return impl_->Save(); }

absl::Status Planner::Restore(std::string_view state) { return impl_->Restore(state); }

const PoolOptions& Planner::options() const { return impl_->options(); }

}  // namespace bellows
