#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "bellows/strategy/archive.h"
#include "bellows/strategy/combinators.h"
#include "strategy/combinators/wrapper.h"
#include "strategy/declarations.h"
#include "strategy/instance_signals.h"

namespace bellows {
namespace {

class ScaleToZeroStrategy final : public internal::Wrapper<ScaleToZeroOptions> {
 public:
  using Wrapper::Wrapper;

  Proposal Propose(const Snapshot& snapshot, const Context& context) override {
    const Proposal inner = inner_.Propose(snapshot, context);
    Proposal proposal = SleepOrWake(inner, snapshot, context);
    proposal.objective = inner.objective;
    return proposal;
  }

  void Persist(Archive& archive) override {
    archive.Begin("scale_to_zero", 1);
    archive(quiet_since_, arrivals_);
    inner_.Persist(archive);
  }

 private:
  struct Activity {
    std::optional<Cause> active{};
    std::optional<Cause> problem{};
  };

  Proposal SleepOrWake(const Proposal& inner, const Snapshot& snapshot, const Context& context) {
    const Activity activity = ReadTriggers(snapshot, context);
    const int current = context.current_instances;
    const Time now = context.now.steady;
    // Only time that was seen to be quiet counts.
    if (activity.active || activity.problem || context.after_gap) quiet_since_.reset();
    if (activity.active) return Awake(inner, *activity.active, context);
    if (activity.problem) {
      const bool grows = inner.kind == Proposal::Kind::kSize && inner.instances > current;
      return grows ? inner : Proposal::Unknown(*activity.problem);
    }

    if (!quiet_since_) quiet_since_ = now;
    const Duration quiet = Elapsed(*quiet_since_, now);
    const Cause cause = {.reason = Reason::kInactive, .text = "inactive for {}", .facts = {quiet}};
    // The pool's minimum may keep a sleeping pool above idle_instances.
    const bool asleep = current <= std::clamp(context.min_instances, options_.idle_instances,
                                              options_.active_instances - 1);
    if (!asleep && quiet < options_.idle_timeout) return Awake(inner, cause, context);
    if (inner.kind == Proposal::Kind::kUnknown && current > options_.idle_instances) return inner;
    Proposal sleep = Proposal::Size(options_.idle_instances, cause);
    sleep.victims = inner.victims;
    return sleep;
  }

  Activity ReadTriggers(const Snapshot& snapshot, const Context& context) {
    const Reading<double> jobs = CountJobs(snapshot, context);
    Activity activity;
    for (const ActivationTrigger& trigger : options_.triggers) {
      const bool on_load = trigger.signal.empty();
      const auto read = trigger.threshold < 0 ? ReadSignal : internal::ReadAmount;
      const Reading<double> reading =
          on_load ? jobs : read(snapshot.signals, trigger.signal, context);
      if (!reading.value) {
        activity.problem = reading.problem;
      } else if (*reading.value > trigger.threshold) {
        activity.active = {.reason = Reason::kActivated,
                           .text = "{subject} at {}, above {}",
                           .facts = {*reading.value, trigger.threshold},
                           .subject = on_load ? ShortName("load") : ShortName(trigger.signal)};
        break;
      }
    }
    return activity;
  }

  // Jobs that came and went between two rounds count as one.
  Reading<double> CountJobs(const Snapshot& snapshot, const Context& context) {
    const Reading<Load> load = ReadLoad(snapshot, context);
    if (!load.value) return {.problem = load.problem};
    std::int64_t jobs = internal::AddCounts(
        load.value->busy_slots, internal::AddCounts(load.value->queued, load.value->unplanned));
    if (load.value->totals) {
      const std::int64_t arrivals = load.value->totals->arrivals;
      if (jobs == 0 && arrivals > arrivals_.value_or(arrivals)) jobs = 1;
      arrivals_ = arrivals;
    }
    return {.value = static_cast<double>(jobs)};
  }

  Proposal Awake(Proposal inner, const Cause& cause, const Context& context) const {
    const int size =
        inner.kind == Proposal::Kind::kSize ? inner.instances : context.current_instances;
    inner.floor_instances = std::max(inner.floor_instances, options_.active_instances);
    if (size >= options_.active_instances) {
      if (internal::IsStep(inner)) {
        inner.wanted_instances = std::max(inner.wanted_instances, options_.active_instances);
      }
      return inner;
    }
    Proposal floor = Proposal::Size(options_.active_instances, cause);
    floor.victims = inner.victims;
    floor.floor_instances = inner.floor_instances;
    internal::KeepWish(inner, floor, context);
    return floor;
  }

  std::optional<Time> quiet_since_;
  std::optional<std::int64_t> arrivals_;
};

}  // namespace

void internal::DeclareOptions(OptionList& list, ScaleToZeroOptions& options) {
  list.Declare("idle_timeout", options.idle_timeout,
               "The pool sleeps once no trigger has been active for this long.");
  list.Declare("active_instances", options.active_instances, "The fewest instances while awake.",
               {.least = 1, .most = kMaxPoolInstances, .most_binds_only_keys = true});
  list.Declare("idle_instances", options.idle_instances, "The size while asleep.", kWishedSize);
  if (list.Sound({"active_instances", "idle_instances"})) {
    list.Above("active_instances", options.active_instances, options.idle_instances);
  }
}

void internal::DeclareOptions(OptionList& list, ActivationTrigger& trigger) {
  list.Declare("signal", trigger.signal,
               "A signal of the pool. Empty, like having no trigger, is the jobs in its load.");
  list.Declare("threshold", trigger.threshold, "The trigger is active above this.",
               {.least = -std::numeric_limits<double>::infinity()});
}

StrategyPtr ScaleToZero(StrategyPtr strategy, ScaleToZeroOptions options) {
  if (options.triggers.empty()) options.triggers.emplace_back();
  internal::OptionCheck check = internal::CheckOptions("scale_to_zero", options);
  for (std::size_t i = 0; i < options.triggers.size(); ++i) {
    internal::CheckPart(check, fmt::format("triggers[{}].", i), options.triggers[i]);
  }
  return internal::Wrap<ScaleToZeroStrategy>(std::move(strategy), std::move(options), check);
}

}  // namespace bellows
