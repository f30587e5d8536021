#include "strategy/adaptive/meter.h"

#include <algorithm>
#include <cmath>

#include "bellows/model/count.h"
#include "strategy/adaptive/fading.h"

namespace bellows::internal::adaptive {
namespace {

constexpr double kServiceMemory = 100;
// How far one step's completions may exceed what its busy slots suggest.
constexpr double kMostSurprise = 100;
// Late jobs that must be estimated are overestimated, since a miss is the worse mistake.
constexpr double kLateCaution = 1.25;
// Limits on guessing the service time: in multiples of the jobs expected to end, and in lead times.
constexpr double kMostChurn = 8;
constexpr double kLongestGuessedService = 8;

double JobCount(std::int64_t count) { return ToCount(count); }

bool TotalsAdvance(const std::optional<LoadTotals>& before, const std::optional<LoadTotals>& now) {
  return before && now && now->arrivals >= before->arrivals &&
         now->late_starts >= before->late_starts && !(now->busy_time < before->busy_time);
}

}  // namespace

std::optional<Seconds> LoadMeter::SinceReading(Time measured) const {
  return last_ ? std::optional<Seconds>(Elapsed(last_->time, measured)) : std::nullopt;
}

void LoadMeter::Restart(const Load& load, Time measured) {
  last_ = ReadGauges(load, measured, Seconds::zero());
  last_change_ = 0;
  backlog_ = std::min(backlog_, last_->queued);
}

Sample LoadMeter::Read(const Load& load, Time measured, Seconds lead, double most_demand) {
  const Gauges now = ReadGauges(load, measured, lead);
  const Gauges before = last_.value_or(now);
  const Seconds span = Elapsed(before.time, now.time);
  last_ = now;

  Flow flow = Estimate(before, now, span, lead);
  if (TotalsAdvance(before.totals, now.totals)) Count(before, now, span, flow);
  last_change_ = now.jobs() - before.jobs();
  flow.mean_busy = std::min(flow.mean_busy, most_demand);

  const double most_completions = kMostSurprise * (1 + flow.mean_busy * (span / ServiceTime(lead)));
  if (flow.completions) {
    const double retained = Retained(span / lead, kServiceMemory);
    // An idle pool says nothing new about its jobs, so it forgets nothing.
    const double kept = flow.mean_busy > 0 ? retained : 1;
    busy_seconds_ = busy_seconds_ * kept + flow.mean_busy * span.count();
    completions_ = completions_ * kept + std::min(*flow.completions, most_completions);
  }
  const Seconds service_time = ServiceTime(lead);

  const double backlog_before = backlog_;
  backlog_ -= (flow.mean_queued - backlog_) * std::expm1(-(span / service_time));
  backlog_ = std::min(backlog_, now.jobs());
  const double mean_demand = flow.mean_busy + flow.mean_queued - (backlog_before + backlog_) / 2;
  const double most_arrivals = most_completions + most_demand;
  return {.span = span,
          .lead = lead,
          .service_time = service_time,
          .demand = std::min(now.jobs() - backlog_, most_demand),
          .backlog = backlog_,
          .mean_demand = std::clamp(mean_demand, 0.0, most_demand),
          .arrivals = std::min(flow.arrivals, most_arrivals),
          .late_starts = std::min(flow.late_starts, most_arrivals),
          .off_scale = std::max(now.jobs() - backlog_, mean_demand) >= most_demand};
}

LoadMeter::Gauges LoadMeter::ReadGauges(const Load& load, Time measured, Seconds lead) const {
  Gauges gauges = {
      .time = measured, .busy = JobCount(load.busy_slots), .queued = JobCount(load.queued)};
  if (load.totals && load.totals->arrivals > 0) gauges.totals = load.totals;
  // Failing a clock on the queue, the busy slots tell how fast it moves.
  gauges.overdue = load.oldest_wait
                       ? *load.oldest_wait > wait_
                       : gauges.queued * ServiceTime(lead) > gauges.busy * Seconds(wait_);
  return gauges;
}

// One job of a lead time stands in until some have ended.
Seconds LoadMeter::ServiceTime(Seconds lead) const {
  return (Seconds(busy_seconds_) + lead) / (completions_ + 1);
}

LoadMeter::Flow LoadMeter::Estimate(const Gauges& before, const Gauges& now, Seconds span,
                                    Seconds lead) const {
  Flow flow = {.mean_busy = (before.busy + now.busy) / 2,
               .mean_queued = (before.queued + now.queued) / 2};
  const double change = now.jobs() - before.jobs();
  const double ended = flow.mean_busy * (span / ServiceTime(lead));
  flow.arrivals = std::max(0.0, change + ended);
  if (now.overdue) flow.late_starts = kLateCaution * std::max(0.0, ended + now.busy - before.busy);
  if (now.totals) return flow;
  // If m jobs come and m go at random in each step, the second difference of the number in the
  // pool has a variance of 4m. Bursts of arrivals would inflate it, hence the cap.
  const double churn = std::min(Square(change - last_change_) / 4, kMostChurn * ended + 1);
  flow.completions = churn + flow.mean_busy * (span / lead) / kLongestGuessedService;
  return flow;
}

void LoadMeter::Count(const Gauges& before, const Gauges& now, Seconds span, Flow& flow) {
  const LoadTotals& from = *before.totals;
  const LoadTotals& to = *now.totals;
  flow.arrivals = JobCount(Excess(to.arrivals, from.arrivals));
  flow.completions = std::max(0.0, flow.arrivals + before.jobs() - now.jobs());
  // A total that is still zero may be one that the host does not keep.
  if (to.late_starts > 0) flow.late_starts = JobCount(Excess(to.late_starts, from.late_starts));
  const auto take_mean = [&](Seconds sum_before, Seconds sum_now, double& mean) {
    const double counted = (sum_now - sum_before) / span;
    const double most = std::max(before.jobs(), now.jobs()) + flow.arrivals;
    if (sum_now > Seconds::zero() && counted >= 0) mean = std::min(counted, most);
  };
  take_mean(from.busy_time, to.busy_time, flow.mean_busy);
  take_mean(from.queued_time, to.queued_time, flow.mean_queued);
}

void LoadMeter::Gauges::Persist(Archive& archive) {
  PersistFinite(archive, busy, queued);
  bool counted = totals.has_value();
  LoadTotals sums = totals.value_or(LoadTotals{});
  archive(time, overdue, counted, sums.arrivals, sums.late_starts, sums.busy_time,
          sums.queued_time);
  totals = counted ? std::optional(sums) : std::nullopt;
}

void LoadMeter::Persist(Archive& archive) {
  archive(last_);
  PersistFinite(archive, last_change_, backlog_, busy_seconds_, completions_);
}

}  // namespace bellows::internal::adaptive
