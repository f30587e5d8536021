#include "sim/history/real_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "bellows/model/count.h"
#include "journal/writing/json_writer.h"
#include "sim/engine/score_keeper.h"

namespace bellows::internal {
namespace {

using sim::Millis;

Millis BoundedMillis(Seconds time) {
  constexpr Seconds kMost = Millis::max() / 2;
  return std::chrono::round<Millis>(std::min(time, kMost));
}

double MeanJobsPresent(const History::Step& step) {
  if (!step.load) return 0;
  if (!step.load->totals || step.until == step.from) {
    return static_cast<double>(AddCounts(step.load->busy_slots, step.load->queued));
  }
  const Seconds present = step.load->totals->busy_time + step.load->totals->queued_time;
  return Seconds(BoundedMillis(present)) / (step.until - step.from);
}

// A host may give totals, and yet leave their late starts at zero whatever happens.
bool CountsLateJobs(const History& history, const WaitObjective& objective) {
  bool saw_a_long_wait = false;
  for (const History::Step& step : history.steps) {
    if (!step.load) continue;
    const LoadTotals added = step.load->totals.value_or(LoadTotals());
    if (added.late_starts > 0 || added.abandoned > 0) return true;
    saw_a_long_wait = saw_a_long_wait || step.load->oldest_wait > objective.wait;
  }
  return history.has_totals && history.has_every_total && !saw_a_long_wait;
}

}  // namespace

std::optional<WaitObjective> ObjectiveOf(const History& history) {
  const auto* const adaptive = history.strategy.Find<AdaptiveRecipe>();
  return adaptive != nullptr ? std::optional(adaptive->options.objective) : std::nullopt;
}

RealScore ScoreOf(const History& history, const WaitObjective& objective, Millis from) {
  sim::Score score;
  Seconds cost{};
  Seconds work{};
  for (const History::Step& step : history.steps) {
    const LoadTotals added = step.load ? step.load->totals.value_or(LoadTotals()) : LoadTotals();
    score.jobs = AddCounts(score.jobs, added.arrivals);
    if (step.until <= from) continue;
    const Seconds length = step.until - std::max(step.from, from);
    cost += step.instances * length;
    score.launches += step.launches;
    score.scored_jobs = AddCounts(score.scored_jobs, AddCounts(added.starts, added.abandoned));
    score.late_jobs = AddCounts(score.late_jobs, AddCounts(added.late_starts, added.abandoned));
    if (!step.load) continue;
    work +=
        history.has_totals ? added.busy_time : static_cast<double>(step.load->busy_slots) * length;
  }
  score.cost = BoundedMillis(cost);
  score.work = BoundedMillis(work);
  score.bound = work / history.options.slots_per_instance;
  score.end = history.steps.back().until;
  score.met =
      score.late_jobs <= LateJobsAllowed(std::min(score.scored_jobs, kMaxStreamedJobs), objective);
  return {score, CountsLateJobs(history, objective) ? ScoreKnown::kCostAndLate : ScoreKnown::kCost};
}

PageRun RealRun(const History& history, const RealScore& real, const WaitObjective& objective,
                Millis warm_up, const TimeSlices& slices) {
  Timeline timeline(slices);
  const double slots = history.options.slots_per_instance;
  for (const History::Step& step : history.steps) {
    timeline.AddReadySlots(step.from, step.until, step.ready_instances * slots);
    if (step.load && step.load->oldest_wait) timeline.AddWait(step.until, *step.load->oldest_wait);
  }
  for (const Timeline::Change& change : history.changes) timeline.AddChange(change);
  timeline.KeepLargestChanges();
  return {std::string(kRealRunName),
          objective,
          warm_up,
          real.score,
          std::move(timeline),
          real.known,
          history.options.slots_per_instance,
          history.tally};
}

std::string HistoryPage(const History& history) {
  const Millis end = history.steps.back().until;
  const TimeSlices slices = TimeSlices::Until(end + Millis(1));
  std::vector<double> load(slices.count);
  for (const History::Step& step : history.steps) {
    slices.Spread(step.from, step.until, MeanJobsPresent(step), load);
  }
  const WaitObjective objective = ObjectiveOf(history).value_or(WaitObjective());
  const PageRun run = RealRun(history, ScoreOf(history, objective, {}), objective, {}, slices);
  const std::string since =
      history.start ? " from " + journal::WallTimeText(*history.start).substr(0, 19) + "Z" : "";
  return PageHtml({.title = history.pool,
                   .summary = fmt::format(
                       "What really happened in {} rounds over {}{}. Objective{}: {}. A wait "
                       "is that of the oldest queued job at a round.",
                       history.steps.size(), SpanText(end), since,
                       ObjectiveOf(history) ? "" : ", assumed", ObjectiveText(objective)),
                   .slices = slices,
                   .load = std::move(load),
                   .load_name = "jobs running or queued",
                   .runs = {&run, 1},
                   .notes = {.warnings = history.warnings, .start = history.start}});
}

}  // namespace bellows::internal
