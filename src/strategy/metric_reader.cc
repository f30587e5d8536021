#include "strategy/metric_reader.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "strategy/instance_signals.h"

namespace bellows::internal {
namespace {

InstanceSample::Phase SamplePhase(InstanceState state, bool has_sample) {
  using Phase = InstanceSample::Phase;
  switch (state) {
    case InstanceState::kReady:
      return Phase::kReady;
    case InstanceState::kBooting:
      return has_sample ? Phase::kStarting : Phase::kPending;
    case InstanceState::kDraining:
      return Phase::kTerminating;
    case InstanceState::kWarming:
      return Phase::kWarming;
    case InstanceState::kUnready:
      return Phase::kUnready;
    case InstanceState::kFailed:
      break;
  }
  return Phase::kFailed;
}

int ObservedInstances(const Snapshot& snapshot, const Context& context) {
  if (context.pool_kind != PoolKind::kCount) return context.current_instances;
  return snapshot.observed_instances.value_or(context.current_instances);
}

}  // namespace

MetricReader::MetricReader(TargetMetric metric, const Tolerance& tolerance)
    : metric_(std::move(metric)),
      goal_{.kind = metric_.kind,
            .target = metric_.target,
            .footprint = metric_.footprint,
            .tolerance = tolerance,
            .skewed_by_start_up = metric_.skewed_by_start_up.value_or(metric_.signal == "cpu")} {}

// The rule multiplies a sample by today's size, so one from before a change would repeat that
// change. Whether it would have moved with the size cannot be known, so the pool goes only as far
// as both readings of it agree.
Proposal MetricReader::Read(const Snapshot& snapshot, const Context& context,
                            const SizeHistory& sizes) {
  Proposal as_given = FromSnapshot(snapshot, context);
  if (as_given.kind != Proposal::Kind::kSize || !sizes.changed_lately()) return as_given;
  respread_by_ = &sizes;
  const Proposal respread = FromSnapshot(snapshot, context);
  respread_by_ = nullptr;
  const auto [low, high] = std::minmax(as_given.instances, respread.instances);
  return Proposal::Size(std::clamp(context.current_instances, low, high), as_given.cause);
}

double MetricReader::Respread(double value, Duration age, const Context& context) const {
  if (respread_by_ == nullptr || context.ready_instances <= 0) return value;
  const int then = respread_by_->ReadyAt(age, context.now.steady);
  if (then == context.ready_instances) return value;
  const double load = std::max(value - metric_.footprint, 0.0);
  return std::min(metric_.footprint + load * std::max(then, 1) / context.ready_instances,
                  std::numeric_limits<double>::max());
}

Reading<double> MetricReader::ReadUsage(std::span<const Signal> signals,
                                        const Context& context) const {
  Reading<double> usage = ReadAmount(signals, metric_.signal, context);
  if (usage.value && respread_by_ != nullptr && metric_.kind != MetricKind::kTotalPerInstance) {
    usage.value = Respread(*usage.value, AgeOf(signals, metric_.signal), context);
  }
  return usage;
}

Proposal MetricReader::FromSnapshot(const Snapshot& snapshot, const Context& context) {
  if (metric_.signal.empty()) return FromLoad(snapshot, context);
  return IsPerInstance(metric_.kind) ? FromInstances(snapshot, context)
                                     : FromPoolSignal(snapshot, context);
}

// Load is a total, so every kind but kValue comes down to a part for each instance.
Proposal MetricReader::FromLoad(const Snapshot& snapshot, const Context& context) {
  const Reading<Load> load = ReadLoad(snapshot, context);
  if (!load.value) return Proposal::Unknown(load.problem);
  if (metric_.load == LoadPart::kBusy && load.value->queue_only) {
    return Proposal::Unknown(
        {.reason = Reason::kMissingData, .text = "the load has no busy slots"});
  }
  const std::int64_t busy = metric_.load == LoadPart::kQueued ? 0 : load.value->busy_slots;
  const std::int64_t queued = metric_.load == LoadPart::kBusy ? 0 : load.value->queued;
  auto jobs = static_cast<double>(AddCounts(busy, queued));
  if (goal_.kind == MetricKind::kValue) jobs = Respread(jobs, load.value->age, context);

  TrackingGoal goal = goal_;
  if (goal.kind == MetricKind::kUtilization) goal.target *= MeanSlots(context);
  if (goal.kind != MetricKind::kValue) goal.kind = MetricKind::kTotalPerInstance;
  SampleAlike(context, std::nullopt, std::nullopt);
  const int current = context.current_instances;
  int wish = TrackTarget(goal, {current, current, jobs, samples_}).value_or(MetricWish{}).instances;

  if (goal_.kind == MetricKind::kUtilization) {
    wish = std::max(wish, LeastThatKeep(jobs / goal_.target, snapshot, context));
  }
  // Booting instances cannot show their load yet, and must not be dropped for that.
  const int ready = goal.kind == MetricKind::kValue ? 1 : context.ready_instances;
  if (jobs > goal.target * ready) wish = std::max(wish, current);
  // Busy slots alone would never lift a pool from zero, nor keep it for the first job.
  if (load.value->queued > 0 || load.value->unplanned > 0) wish = std::max(wish, 1);
  Cause cause = {
      .reason = Reason::kTarget, .text = "load of {}, target {}", .facts = {jobs, goal.target}};
  if (goal.kind != MetricKind::kValue) cause.text = "load of {}, target {} per instance";
  return Proposal::Size(wish, cause);
}

Proposal MetricReader::FromPoolSignal(const Snapshot& snapshot, const Context& context) {
  const Reading<double> value = ReadUsage(snapshot.signals, context);
  if (!value.value) return Proposal::Unknown(value.problem);
  if (metric_.kind == MetricKind::kValue && !snapshot.instances.empty()) {
    SampleListed(snapshot, context);
  } else {
    SampleAlike(context, std::nullopt, std::nullopt);
  }
  const int current = context.current_instances;
  const auto track = [&](int observed) {
    return TrackTarget(goal_, {current, observed, value.value, samples_});
  };
  // A rollout's surge is on its way out, so it counts only if the pool must grow without it too.
  const int observed = ObservedInstances(snapshot, context);
  std::optional<MetricWish> tracked = track(std::min(observed, current));
  if (tracked && observed > current && tracked->instances > current) tracked = track(observed);
  return tracked ? Wish(*tracked, snapshot, context) : Proposal::Unknown();
}

Proposal MetricReader::FromInstances(const Snapshot& snapshot, const Context& context) {
  Cause problem;
  if (AnyInstanceHas(snapshot, metric_.signal)) {
    problem = SampleListed(snapshot, context);
  } else {
    const Reading<double> mean = ReadUsage(snapshot.signals, context);
    if (!mean.value) return Proposal::Unknown(mean.problem);
    const Reading<double> request = ReadRequest(snapshot.signals, context);
    if (!request.value) return Proposal::Unknown(request.problem);
    SampleAlike(context, mean.value, request.value);
  }
  const std::optional<MetricWish> tracked =
      TrackTarget(goal_, {.current_instances = context.current_instances, .instances = samples_});
  if (tracked) return Wish(*tracked, snapshot, context);
  if (problem.reason != Reason::kCustom) return Proposal::Unknown(problem);
  return Proposal::Unknown(
      {.reason = Reason::kMissingData,
       .text = "{subject} has no sample from a ready instance with room under the target",
       .subject = metric_.signal});
}

Reading<double> MetricReader::ReadRequest(std::span<const Signal> signals,
                                          const Context& context) const {
  if (metric_.kind != MetricKind::kUtilization || metric_.request_signal.empty()) {
    return {.value = metric_.request};
  }
  return ReadAmount(signals, metric_.request_signal, context);
}

Cause MetricReader::SampleListed(const Snapshot& snapshot, const Context& context) {
  samples_.clear();
  Cause problem;
  int unlisted = context.current_instances;
  std::optional<double> any_request;
  for (std::size_t i = 0; i < snapshot.instances.size(); ++i) {
    const std::vector<Signal>& signals = snapshot.instances[i].signals;
    const Reading<double> usage = ReadUsage(signals, context);
    const Reading<double> request = ReadRequest(signals, context);
    const InstanceState state = StateOfListed(snapshot, context, i);
    if (!usage.value && TakesWork(state) && problem.reason == Reason::kCustom) {
      problem = usage.problem;
    }
    if (!request.value) problem = request.problem;
    if (request.value) any_request = request.value;
    if (state != InstanceState::kDraining && state != InstanceState::kFailed) --unlisted;
    samples_.push_back({SamplePhase(state, usage.value.has_value()), usage.value, request.value});
  }
  // Launches that the pool does not list yet.
  if (context.pool_kind == PoolKind::kInstances && unlisted > 0) {
    samples_.push_back({InstanceSample::Phase::kPending, std::nullopt, any_request, unlisted});
  }
  return problem;
}

void MetricReader::SampleAlike(const Context& context, std::optional<double> usage,
                               std::optional<double> request) {
  const int others = ToCount(Excess(context.current_instances, context.ready_instances));
  samples_.assign({{InstanceSample::Phase::kReady, usage, request, context.ready_instances},
                   {InstanceSample::Phase::kPending, std::nullopt, request, others}});
}

Proposal MetricReader::Wish(const MetricWish& tracked, const Snapshot& snapshot,
                            const Context& context) const {
  // The rule multiplies by the instances that it can see. So it may shrink an overloaded pool whose
  // others have yet to appear, and grow one below its target that lists a rollout's surge.
  const int current = context.current_instances;
  int wish = tracked.instances;
  if (metric_.kind != MetricKind::kTotalPerInstance && current > 0) {
    const double needed_slots = tracked.ratio * static_cast<double>(context.capacity_slots);
    wish = tracked.ratio > 1
               ? std::max(wish, current)
               : std::min(std::max(wish, LeastThatKeep(needed_slots, snapshot, context)), current);
  }
  Cause cause = {.reason = Reason::kTarget,
                 .text = "{subject} at {}, target {}",
                 .facts = {tracked.measured, metric_.target},
                 .subject = metric_.signal};
  if (metric_.kind == MetricKind::kUtilization) {
    cause.facts = {Fact::Share(tracked.measured), Fact::Share(metric_.target)};
  } else if (metric_.kind == MetricKind::kTotalPerInstance) {
    cause.text = "{subject} at {}, target {} per instance";
  }
  return Proposal::Size(wish, cause);
}

}  // namespace bellows::internal
