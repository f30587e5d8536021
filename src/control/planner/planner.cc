#include "bellows/control/planner.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/contain.h"
#include "control/planner/ceilings.h"
#include "control/planner/planner_access.h"
#include "control/planner/planner_internal.h"
#include "control/planner/planner_memory.h"
#include "control/planner/recorder.h"
#include "control/planner/snapshot_check.h"
#include "strategy/refusal.h"

namespace bellows {

class Planner::Impl {
 public:
  Impl(PoolOptions options, StrategyPtr strategy, PoolKind kind)
      : memory_(std::move(options), kind),
        strategy_(std::move(strategy)),
        ceilings_(memory_.planner.options),
        recorder_(internal::Recording::Start(memory_.planner.options)) {}

  absl::Status Next(const Snapshot& snapshot, Now now, Plan& plan) {
    plan.actions.clear();
    plan.events.clear();
    plan.strategy_error.reset();
    if (recorder_) BeginRecord();
    if (absl::Status status = Admit(snapshot); !status.ok()) {
      plan.decision = internal::FailedRound(last_instances_, "the snapshot is inconsistent");
      return Refuse(snapshot, now, plan, std::move(status));
    }
    if (absl::Status status = ceilings_.Admit(now); !status.ok()) {
      plan.decision = internal::FailedRound(last_instances_, "the limits need wall-clock time");
      return Refuse(snapshot, now, plan, std::move(status));
    }
    internal::PlannerState& planner = memory_.planner;
    StartRound(now);
    const bool leaves_standby = planner.standby && !snapshot.standby;
    const internal::Census census = Observe(snapshot);
    last_instances_ = census.current_instances;
    memory_.guards.NoteRound(planner);
    const Load* const load = internal::FreshLoad(snapshot, planner.options);
    const std::optional<Cause> doubt = memory_.totals.Check(load, census, planner);
    internal::Bounds bounds = internal::BoundsInForce(planner.options, census);
    if (doubt) memory_.stall.Forget();
    bounds.useful_instances = memory_.stall.Observe(doubt ? nullptr : load, census, planner);

    Context context = MakeContext(census, bounds);
    context.now = {.steady = planner.now, .wall = now.wall};
    context.after_gap = planner.after_gap || leaves_standby || memory_.strategy_missed_round;
    context.totals_in_doubt = doubt.has_value();
    absl::Status strategy_error;
    Proposal proposal = Ask(snapshot, context, strategy_error);
    if (!strategy_error.ok()) plan.strategy_error.emplace(strategy_error.message());
    if (doubt) internal::Distrust(proposal, *doubt, context.current_instances);
    plan.decision = memory_.guards.Apply(proposal, snapshot, census, bounds, planner);
    const std::optional<internal::QuotaExchange> quota =
        ceilings_.Apply(proposal, snapshot, census, now, bounds, planner, plan.decision);
    plan.status = memory_.health.Observe(load, census, bounds, planner);
    plan.status.stalled = memory_.stall.stalled();
    ForgetOldFailures(plan.decision, census);
    // A journal need not list victims that play no part.
    if (!plan.decision.shrinks()) proposal.victims = {};
    memory_.driver->Act(snapshot, proposal.victims, planner, plan);
    memory_.held_back = plan.decision.uncapped_instances.has_value();
    memory_.occupied_instances = OccupiedAfter(plan, census);
    TakeEvents(plan.events);
    if (recorder_) {
      recorder_->NoteRound({now, &snapshot, &proposal, quota, plan, strategy_error});
      TellOfLoss(plan.events);
    }
    // A caller may skip the actions of a round that failed.
    return plan.actions.empty() ? strategy_error : absl::OkStatus();
  }

  void Confirm(const Action& action, const absl::Status& outcome) {
    memory_.driver->Confirm(action, outcome, memory_.planner);
    if (recorder_) recorder_->NoteOutcome(action, outcome);
  }

  absl::Status ReleaseDrained(const Snapshot& snapshot, Plan& plan) {
    plan.actions.clear();
    if (!memory_.clock.started()) return absl::FailedPreconditionError("no round has run yet");
    RETURN_IF_ERROR(Admit(snapshot));
    Observe(snapshot);
    memory_.driver->ReleaseDrained(snapshot, memory_.planner, plan);
    if (recorder_) recorder_->NoteRecheck(snapshot, plan.actions);
    return absl::OkStatus();
  }

  void TakeBackDrains(Plan& plan) {
    plan.actions.clear();
    if (!options().keep_drains_on_stop) memory_.driver->TakeBackDrains(memory_.planner, plan);
    if (recorder_) recorder_->NoteStop(plan.actions);
  }

  void CollectEvents(std::vector<Event>& events) {
    if (recorder_) recorder_->NoteEvents(memory_.planner.events);
    TakeEvents(events);
  }

  absl::Status Update(PoolOptions new_options, StrategyPtr strategy) {
    RETURN_IF_ERROR(internal::PrepareUpdate(options(), new_options, strategy));
    RETURN_IF_ERROR(internal::CheckForKind(new_options, memory_.kind));
    if (new_options.journal != options().journal) {
      recorder_ = internal::Recording::Start(new_options);
    }
    memory_.planner.options = std::move(new_options);
    ceilings_.Update(options(), memory_.occupied_instances);
    const bool replaces = strategy != nullptr;
    if (replaces) Replace(internal::Inner(std::move(strategy)));
    if (recorder_) {
      const internal::Recipe recipe = strategy_.recipe();
      recorder_->NoteUpdate(options(), replaces ? &recipe : nullptr);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> Save() {
    ASSIGN_OR_RETURN(internal::StrategyMemory history, internal::MemoryOf(strategy_));
    return memory_.Save(std::move(history));
  }

  absl::Status Restore(std::string_view state) {
    if (memory_.clock.started()) {
      return absl::FailedPreconditionError("saved state must be restored before the first round");
    }
    RETURN_IF_ERROR(Adopt(options(), state, internal::StrategyMemoryFrom::kImage));
    if (recorder_) recorder_->NoteRestore();
    return absl::OkStatus();
  }

  const PoolOptions& options() const { return memory_.planner.options; }

 private:
  friend class internal::PlannerAccess;

  absl::Status Adopt(PoolOptions new_options, std::string_view state,
                     internal::StrategyMemoryFrom from) {
    internal::PlannerMemory restored(std::move(new_options), memory_.kind);
    ASSIGN_OR_RETURN(const internal::StrategyMemory history, restored.Restore(state));
    internal::Handover handover;
    if (from == internal::StrategyMemoryFrom::kImage) {
      ASSIGN_OR_RETURN(handover, internal::HandOver(history, strategy_));
    } else {
      restored.strategy_missed_round = memory_.strategy_missed_round;
    }
    memory_ = std::move(restored);
    ceilings_.Update(options(), memory_.occupied_instances);
    NoteHandover(handover);
    return absl::OkStatus();
  }

  absl::StatusOr<internal::PlannerImage> Image() {
    // A strategy that cannot be saved is still worth a journal.
    const internal::StrategyMemory nothing = {.bytes = {}, .marks = {internal::PartMark()}};
    ASSIGN_OR_RETURN(std::string state,
                     memory_.Save(internal::MemoryOf(strategy_).value_or(nothing)));
    return internal::PlannerImage{.state = std::move(state),
                                  .launch_id_seed = memory_.driver->launch_id_seed(),
                                  .restarted = memory_.clock.restored(),
                                  .ramp_has_waited = ceilings_.ramp_has_waited()};
  }

  void BeginRecord() {
    recorder_->BeginRound([this]() -> absl::StatusOr<internal::Checkpoint> {
      ASSIGN_OR_RETURN(internal::PlannerImage image, Image());
      return internal::Checkpoint{memory_.kind, options(), strategy_.recipe(), std::move(image)};
    });
  }

  void TellOfLoss(std::vector<Event>& events) {
    const absl::Status loss = recorder_->TakeLoss();
    if (loss.ok()) return;
    events.push_back({.kind = Event::Kind::kJournalDropped, .id = std::string(loss.message())});
  }

  absl::Status Refuse(const Snapshot& snapshot, Now now, const Plan& plan, absl::Status error) {
    if (recorder_) recorder_->NoteRound({now, &snapshot, nullptr, {}, plan, error});
    return error;
  }

  void TakeEvents(std::vector<Event>& events) {
    std::vector<Event>& pending = memory_.planner.events;
    std::move(pending.begin(), pending.end(), std::back_inserter(events));
    pending.clear();
  }

  void StartRound(Now now) {
    internal::PlannerState& planner = memory_.planner;
    const Time previous = planner.now;
    planner.after_gap = memory_.clock.Advance(now, options().interval);
    planner.now = memory_.clock.now();
    // The time of a call is not known, only that of its round. If this round is late by no more
    // than the previous one's calls can explain, they may have been made just now.
    const auto calls = static_cast<double>(
        planner.last_serial - std::exchange(planner.serial_before_round, planner.last_serial));
    const Seconds step = Elapsed(previous, planner.now);
    const bool overlong = calls > 1 && step > 1.5 * Seconds(options().interval) &&
                          step / calls <= Seconds(options().action_timeout);
    planner.overlong_round = overlong ? std::optional(previous) : std::nullopt;
  }

  Proposal Ask(const Snapshot& snapshot, const Context& context, absl::Status& error) {
    Proposal proposal =
        Proposal::Unknown({.reason = Reason::kError, .text = "the strategy failed"});
    error = internal::Blame("the strategy", internal::ContainVoid([&] {
                              proposal = strategy_.Propose(snapshot, context);
                            }));
    memory_.strategy_missed_round = !error.ok();
    return proposal;
  }

  // An update is not refused for the sake of the old strategy's memory.
  void Replace(internal::Inner strategy) {
    const absl::StatusOr<internal::StrategyMemory> history = internal::MemoryOf(strategy_);
    strategy_ = std::move(strategy);
    const absl::StatusOr<internal::Handover> handover =
        history.ok() ? internal::HandOver(*history, strategy_) : history.status();
    NoteHandover(handover.value_or(internal::Handover{.dropped = {"all"}, .needs_gap = true}));
  }

  void NoteHandover(const internal::Handover& handover) {
    memory_.strategy_missed_round = memory_.strategy_missed_round || handover.needs_gap;
    for (const std::string& part : handover.dropped) {
      memory_.planner.Report(Event::Kind::kMemoryDropped, part);
    }
  }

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
    const int written_off = census.written_off_instances;
    const int max = std::max(bounds.max_instances - written_off, 0);
    const int uncounted = census.owed_instances - written_off;
    return {.pool_name = options().name,
            .pool_kind = memory_.kind,
            .min_instances = std::min(bounds.min_instances, max),
            .max_instances = max,
            .min_slots = options().min_slots,
            .slots_per_instance = options().slots_per_instance,
            .max_signal_age = options().max_signal_age,
            .current_instances = census.current_instances + uncounted,
            .ready_instances = census.ready_instances,
            .booting_instances = census.booting_instances,
            .draining_instances = census.draining_instances,
            .capacity_slots =
                census.capacity_slots + std::int64_t{uncounted} * options().slots_per_instance,
            .draining_busy_slots = census.draining_busy_slots - census.replaced_busy_slots,
            .instances = census.statuses,
            .interval = options().interval,
            .overdue_instances = census.given_up_instances,
            .held_back = memory_.held_back};
  }

  static int OccupiedAfter(const Plan& plan, const internal::Census& census) {
    std::int64_t added = 0;
    for (const Action& action : plan.actions) {
      added += action.kind == Action::Kind::kLaunch
                   ? 1
                   : internal::Excess(action.instances, census.current_instances);
    }
    return internal::ToCount(census.occupied_instances + added);
  }

  // Otherwise a pool whose demand went away would be reported as failing for ever.
  void ForgetOldFailures(const Decision& decision, const internal::Census& census) {
    internal::PlannerState& planner = memory_.planner;
    // A ceiling or a quota may deny it for hours the launch that would clear its record.
    const bool wants_more =
        decision.grows() ||
        (decision.wanted_instances > census.current_instances && !decision.uncapped_instances);
    const bool verdict_is_open =
        planner.dying_young &&
        (census.on_trial_instances > 0 ||
         Elapsed(planner.growth.last_failure, planner.now) < options().boot_timeout);
    // It must have been free to try for the longest wait, or a wish that comes and goes would keep
    // starting the back-off anew.
    const BackoffOptions& backoff = options().backoff;
    const Time free_since =
        After(planner.growth.last_failure, BackoffDelay(backoff, planner.growth.failures));
    const bool is_recent =
        planner.now < After(free_since, BackoffDelay(backoff, backoff.max_steps));
    const bool launching = census.booting_instances > 0 || census.successor_instances > 0;
    if (!wants_more && !launching && !verdict_is_open && !is_recent) {
      planner.growth.failures = 0;
      planner.dying_young = false;
    }
  }

  internal::PlannerMemory memory_;
  internal::Inner strategy_;
  internal::Ceilings ceilings_;
  // Null without a journal.
  std::unique_ptr<internal::Recorder> recorder_;
  // The size in the latest round that was observed.
  int last_instances_ = 0;
};

absl::StatusOr<Planner> Planner::Create(PoolOptions options, StrategyPtr strategy, PoolKind kind) {
  RETURN_IF_ERROR(Check(options));
  RETURN_IF_ERROR(internal::CheckForKind(options, kind));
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

namespace internal {

void PlannerAccess::NoteUnobserved(Planner& planner, Now now, const Plan& plan,
                                   const absl::Status& error) {
  Planner::Impl& impl = *planner.impl_;
  if (!impl.recorder_) return;
  impl.BeginRecord();
  impl.recorder_->NoteRound({now, nullptr, nullptr, {}, plan, error});
}

absl::StatusOr<PlannerImage> PlannerAccess::ImageOf(Planner& planner) {
  return planner.impl_->Image();
}

absl::Status PlannerAccess::Resume(Planner& planner, const PlannerImage& image,
                                   StrategyMemoryFrom from) {
  Planner::Impl& impl = *planner.impl_;
  PoolOptions options = impl.options();
  options.launch_id_seed = image.launch_id_seed;
  RETURN_IF_ERROR(impl.Adopt(std::move(options), image.state, from));
  impl.memory_.clock.set_restored(image.restarted);
  impl.ceilings_.set_ramp_has_waited(image.ramp_has_waited);
  return absl::OkStatus();
}

void PlannerAccess::SetQuotaStandIn(Planner& planner, const QuotaStandIn* stand_in) {
  planner.impl_->ceilings_.set_stand_in(stand_in);
}

}  // namespace internal

}  // namespace bellows
