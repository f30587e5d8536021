#include "strategy/adaptive/meter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "bellows/model/count.h"
#include "strategy/adaptive/fading.h"

namespace bellows::internal::adaptive {
namespace {

// How many times the jobs expected to end may be believed to have ended: if they are counted, and
// if they are guessed from the churn, which a batch of arrivals inflates.
constexpr double kMostCountedSurprise = 100;
constexpr double kMostGuessedSurprise = 4;

double JobCount(std::int64_t count) { return ToCount(count); }
double Added(std::int64_t before, std::int64_t now) { return JobCount(Excess(now, before)); }

bool TotalsAdvance(const std::optional<LoadTotals>& before, const std::optional<LoadTotals>& now) {
  return before && now && now->arrivals >= before->arrivals &&
         now->late_starts >= before->late_starts && now->abandoned >= before->abandoned &&
         !(now->busy_time < before->busy_time);
}

// A total that is still zero may be one that the host does not keep.
double AddedSeconds(Seconds before, Seconds now, double estimate, double most) {
  const double added = (now - before).count();
  return now > Seconds::zero() && added >= 0 ? std::min(added, most) : estimate;
}

}  // namespace

std::optional<Seconds> LoadMeter::SinceReading(Time measured) const {
  return last_ ? std::optional<Seconds>(Elapsed(last_->time, measured)) : std::nullopt;
}

void LoadMeter::Restart(const Load& load, Time measured) {
  last_ = Gauges::Of(load, measured);
  last_change_ = 0;
  step_ = {};
  backlog_ = std::min(backlog_, last_->queued);
  lost_ = 0;
}

void LoadMeter::Read(const Load& load, Time measured, const Scale& scale) {
  if (!last_ || measured <= last_->time) return;
  const Gauges before = *last_;
  const Gauges now = Gauges::Of(load, measured);
  const double seconds = Seconds(Elapsed(before.time, now.time)).count();
  const double change = now.jobs() - before.jobs();
  const bool counted = TotalsAdvance(before.totals, now.totals);

  QueueFlow queue = {
      .span = Seconds(seconds), .queued = now.queued, .oldest_wait = load.oldest_wait};
  double busy_seconds = (before.busy + now.busy) / 2 * seconds;
  double queued_seconds = (before.queued + now.queued) / 2 * seconds;
  if (counted) {
    const LoadTotals& from = *before.totals;
    const LoadTotals& to = *now.totals;
    queue.arrivals = Added(from.arrivals, to.arrivals);
    queue.abandoned = Added(from.abandoned, to.abandoned);
    if (to.late_starts > 0) queue.late_starts = Added(from.late_starts, to.late_starts);
    const double most = (std::max(before.jobs(), now.jobs()) + queue.arrivals) * seconds;
    busy_seconds = AddedSeconds(from.busy_time, to.busy_time, busy_seconds, most);
    queued_seconds = AddedSeconds(from.queued_time, to.queued_time, queued_seconds, most);
  }
  busy_seconds = std::min(busy_seconds, scale.most_demand * seconds);

  const double expected_ends = busy_seconds / service_time_.value(scale.lead).count();
  const double most_ends = kMostCountedSurprise * (expected_ends + 1);
  const double leads = seconds / scale.lead.count();
  if (counted) {
    const double ends = std::clamp(queue.arrivals - queue.abandoned - change, 0.0, most_ends);
    service_time_.Note({.busy_seconds = busy_seconds, .falls = ends, .churn = ends}, leads);
  } else if (now.totals) {
    queue.arrivals = std::max(0.0, change + expected_ends);
  } else {
    queue.arrivals = std::max(0.0, change) + expected_ends * service_time_.hidden_share();
    const double churn = Square(change - last_change_) / 4;
    service_time_.Note({.busy_seconds = busy_seconds,
                        .falls = std::clamp(-change, 0.0, most_ends),
                        .churn = std::min(churn, kMostGuessedSurprise * expected_ends)},
                       leads);
  }
  const double most_jobs = most_ends + scale.most_demand;
  // A batch that is there to see may be larger, within reason.
  const double batch = std::clamp(change, 0.0, kMostCountedSurprise * scale.most_demand);
  queue.arrivals = std::min(queue.arrivals, most_jobs + batch);
  if (queue.late_starts) queue.late_starts = std::min(*queue.late_starts, most_jobs);
  queue.abandoned = std::min(queue.abandoned, most_jobs);
  queue.starts = expected_ends;

  step_.seconds += seconds;
  step_.busy_seconds += busy_seconds;
  step_.queued_seconds += queued_seconds;
  step_.arrivals += queue.arrivals;
  step_.abandoned += queue.abandoned;
  step_.late_jobs += late_counter_.Note(queue);
  last_ = now;
  last_change_ = change;
}

Sample LoadMeter::CloseStep(const Scale& scale) {
  const Flow step = std::exchange(step_, {});
  const Gauges last = last_.value_or(Gauges{});
  const double jobs = last.jobs();
  if (step.busy_seconds > 0) busy_leads_ += step.seconds / scale.lead.count();
  const Seconds service_time = service_time_.value(scale.lead);
  const double services = step.seconds / service_time.count();
  const double ending = -std::expm1(-services);

  const double offset_before = lost_ - backlog_;
  backlog_ = ZeroIfTiny(backlog_ + (step.queued_seconds / step.seconds - backlog_) * ending);
  const double steady_lost = step.abandoned / step.seconds * service_time.count();
  lost_ = ZeroIfTiny(lost_ + (steady_lost - lost_) * ending);
  backlog_ = std::min(backlog_, jobs + lost_);
  const double demand = jobs - backlog_ + lost_;
  // The work that was done plus the work that was put off, per second. For long jobs that would
  // magnify any error in the backlog, which then changes slowly enough to be averaged instead.
  const double offset = lost_ - backlog_;
  const double waiting = services > 1
                             ? steady_lost - (offset - offset_before) / services
                             : step.queued_seconds / step.seconds + (offset_before + offset) / 2;
  const double mean_demand = step.busy_seconds / step.seconds + waiting;

  const Seconds wait = Patience(step);
  const double not_due_before = std::exchange(not_yet_due_, late_counter_.arrivals().Within(wait));
  return {.span = Seconds(step.seconds),
          .lead = scale.lead,
          .service_time = service_time,
          .wait = wait,
          .demand = std::clamp(demand, 0.0, scale.most_demand),
          .backlog = std::max(0.0, backlog_ - lost_),
          .not_yet_due = not_yet_due_,
          .mean_demand = std::clamp(mean_demand, 0.0, scale.most_demand),
          .arrivals = step.arrivals,
          .fell_due = FellDue(not_due_before, step.arrivals, not_yet_due_),
          .late_jobs = step.late_jobs,
          .off_scale = std::max(demand, mean_demand) >= scale.most_demand,
          .unmeasured = last.queued > 0 && !service_time_.has_seen_an_end() && busy_leads_ < 0.5};
}

// A caller that gives up has waited about as long as the others did then: queued time / arrivals.
// Callers that sat out the whole wait count too, so that one impatient caller changes little.
Seconds LoadMeter::Patience(const Flow& step) {
  constexpr double kCallersRemembered = 100;
  const double callers = std::max(step.abandoned, step.late_jobs);
  const double waited = std::min(wait_.count(), step.queued_seconds / std::max(step.arrivals, 1.0));
  const double lacking = callers > 0 ? step.abandoned / callers * (wait_.count() - waited) : 0;
  impatience_ += (1 - Retained(callers, kCallersRemembered)) * (lacking - impatience_);
  impatience_ = ZeroIfTiny(impatience_);
  return std::max(Seconds::zero(), wait_ - Seconds(impatience_));
}

LoadMeter::Gauges LoadMeter::Gauges::Of(const Load& load, Time measured) {
  return {.time = measured,
          .busy = JobCount(load.busy_slots),
          .queued = JobCount(load.queued),
          .totals = load.totals && load.totals->arrivals > 0 ? load.totals : std::nullopt};
}

void LoadMeter::Gauges::Persist(Archive& archive) {
  PersistAmounts(archive, busy, queued);
  bool counted = totals.has_value();
  LoadTotals sums = totals.value_or(LoadTotals{});
  archive(time, counted, sums.arrivals, sums.late_starts, sums.abandoned, sums.busy_time,
          sums.queued_time);
  totals = counted ? std::optional(sums) : std::nullopt;
}

void LoadMeter::Persist(Archive& archive) {
  archive(service_time_, late_counter_, last_);
  PersistFinite(archive, last_change_, impatience_);
  PersistAmounts(archive, step_.seconds, step_.busy_seconds, step_.queued_seconds, step_.arrivals,
                 step_.abandoned, step_.late_jobs, backlog_, lost_, not_yet_due_, busy_leads_);
}

}  // namespace bellows::internal::adaptive
