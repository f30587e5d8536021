#include "control/runtime/round_runner.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/contain.h"
#include "bellows/model/explain.h"
#include "control/planner/planner_access.h"
#include "control/planner/planner_internal.h"

namespace bellows::internal {

RoundRunner::RoundRunner(Planner planner, Pool pool, std::shared_ptr<MetricsSink> sink)
    : planner_(std::move(planner)), pool_(std::move(pool)), sink_(std::move(sink)) {}

void RoundRunner::Storage::Swap(Snapshot& snapshot, Plan& plan) {
  signals.swap(snapshot.signals);
  instances.swap(snapshot.instances);
  version.swap(snapshot.version);
  actions.swap(plan.actions);
  events.swap(plan.events);
}

RoundReport RoundRunner::Run(Now now, bool paused, const std::optional<RoundReport>& previous) {
  const Time start = std::chrono::steady_clock::now();
  Snapshot snapshot;
  Plan plan{.status = previous ? previous->status : PoolStatus()};
  storage_.Swap(snapshot, plan);
  absl::Status error = Observe(paused, snapshot);
  if (error.ok()) {
    error = planner_.Next(snapshot, now, plan);
    if (plan.strategy_error) error.Update(absl::InternalError(*plan.strategy_error));
    // Only a snapshot from after its drain began can prove an instance idle. And one that ends by
    // design may be gone by the next round, without ever having been seen.
    const bool look_again = std::ranges::any_of(plan.actions, [&](const Action& action) {
      return action.kind == Action::Kind::kDrain ||
             (action.kind == Action::Kind::kLaunch && planner_.options().ephemeral_instances);
    });
    error.Update(PerformPlan(plan));
    if (look_again) {
      absl::Status second = Observe(paused, snapshot);
      if (second.ok()) second = planner_.ReleaseDrained(snapshot, plan);
      error.Update(second.ok() ? PerformPlan(plan) : second);
    }
  } else {
    plan.decision = FailedRound(previous ? previous->decision.current_instances : 0,
                                "the pool could not be observed");
    PlannerAccess::NoteUnobserved(planner_, now, plan, error);
  }
  storage_.Swap(snapshot, plan);
  error.Update(std::exchange(sink_error_, absl::OkStatus()));
  return {.now = now,
          .decision = plan.decision,
          .status = plan.status,
          .latency = Elapsed(start, Time(std::chrono::steady_clock::now())),
          .error = std::move(error)};
}

template <typename Call>
void RoundRunner::Tell(Call call) {
  if (!sink_) return;
  in_sink_ = true;
  sink_error_.Update(Blame("the sink", ContainVoid([&] { call(planner_.options().name); })));
  in_sink_ = false;
}

void RoundRunner::Report(const RoundReport& report) {
  Tell([&](const std::string& name) { sink_->OnRound(name, report); });
  ReportEvents();
}

void RoundRunner::Finish() {
  Plan plan;
  planner_.TakeBackDrains(plan);
  // No round follows that could retry; a successor finds the drains and finishes them.
  PerformPlan(plan).IgnoreError();
  ReportEvents();
  Tell([&](const std::string& name) { sink_->OnRemoved(name); });
}

absl::Status RoundRunner::Observe(bool paused, Snapshot& snapshot) {
  snapshot.Clear();
  const absl::Status status = Contain(
      [&] { return std::visit([&](const auto& pool) { return pool->Observe(snapshot); }, pool_); });
  if (paused) snapshot.paused = Paused::kFully;
  return Blame("Observe()", status);
}

absl::Status RoundRunner::Perform(const Action& action) {
  if (const auto* pool = std::get_if<std::shared_ptr<PoolAccessor>>(&pool_)) {
    return (*pool)->Resize(action.instances, action.version);
  }
  InstancePoolAccessor& pool = **std::get_if<std::shared_ptr<InstancePoolAccessor>>(&pool_);
  if (action.kind == Action::Kind::kLaunch) return pool.Launch(action.id);
  if (action.kind == Action::Kind::kRelease) return pool.Release(action.id);
  return pool.SetDraining(action.id, action.kind == Action::Kind::kDrain);
}

// One failure does not stop the rest. Returns the first.
absl::Status RoundRunner::PerformPlan(const Plan& plan) {
  absl::Status first_error;
  for (const Action& action : plan.actions) {
    const absl::Status outcome = Contain([&] { return Perform(action); });
    planner_.Confirm(action, outcome);
    const bool already_gone = absl::IsNotFound(outcome) && (action.kind == Action::Kind::kDrain ||
                                                            action.kind == Action::Kind::kRelease);
    if (outcome.ok() || already_gone || !first_error.ok()) continue;
    first_error = Blame(action.kind == Action::Kind::kResize
                            ? fmt::format("resize to {}", action.instances)
                            : fmt::format("{} of {}", Words(Name(action.kind)), action.id),
                        outcome);
  }
  return first_error;
}

void RoundRunner::ReportEvents() {
  planner_.CollectEvents(storage_.events);
  for (const Event& event : storage_.events) {
    Tell([&](const std::string& name) { sink_->OnEvent(name, event); });
  }
  storage_.events.clear();
}

}  // namespace bellows::internal
