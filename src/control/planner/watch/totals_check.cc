#include "control/planner/watch/totals_check.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace bellows::internal {
namespace {

constexpr int kFullScore = 6;
constexpr int kSoundReadings = 8;
// Far beyond any noise, and within the nearest wrong unit: minutes, at 60.
constexpr double kWrongByFactor = 30;

auto Fields(const LoadTotals& totals) {
  return std::tie(totals.arrivals, totals.starts, totals.late_starts, totals.completions,
                  totals.abandoned, totals.busy_time, totals.queued_time);
}

// The times are left a margin, since a sum of floating-point numbers may wobble.
bool Fell(const LoadTotals& before, const LoadTotals& now) {
  constexpr double kMargin = 0.999;
  return now.arrivals < before.arrivals || now.starts < before.starts ||
         now.late_starts < before.late_starts || now.completions < before.completions ||
         now.abandoned < before.abandoned || now.busy_time < kMargin * before.busy_time ||
         now.queued_time < kMargin * before.queued_time;
}

double Real(std::int64_t count) { return static_cast<double>(count); }

}  // namespace

std::optional<Cause> TotalsCheck::Check(const Load* load, const Census& census,
                                        const PlannerState& planner) {
  if (planner.after_gap) last_.reset();
  if (load == nullptr || !load->totals) return std::nullopt;
  const Reading now = {.measured = MeasuredAt(planner.now, load->age),
                       .totals = *load->totals,
                       .busy_slots = load->busy_slots,
                       .queued = load->queued,
                       .slots = std::max({census.joined_slots, load->busy_slots, std::int64_t{1}})};
  // Neither a repeated reading nor an extra round is further evidence.
  if (!last_ || Elapsed(last_measured_, now.measured) >= planner.options.interval / 2) {
    last_measured_ = now.measured;
    Score(Examine(now, planner.options));
  }
  return score_ >= kFullScore ? std::optional(Explain()) : std::nullopt;
}

TotalsCheck::Finding TotalsCheck::Examine(const Reading& now, const PoolOptions& options) {
  Finding finding = Finding::kNone;
  if (last_ && Fields(last_->totals) == Fields(now.totals)) {
    finding = ExamineStandstill(now, options);
  } else {
    if (last_)
      finding = Fell(last_->totals, now.totals) ? Finding::kFell : ExamineTimes(*last_, now);
    last_ = now;
    unmatched_changes_ = 0;
  }
  const bool too_late = now.totals.starts > 0 && now.totals.late_starts / 2 > now.totals.starts;
  return too_late ? Finding::kMoreLateThanStarted : finding;
}

// Totals may be cached for a while, and rest during a long job if the host adds it up at its end.
TotalsCheck::Finding TotalsCheck::ExamineStandstill(const Reading& now,
                                                    const PoolOptions& options) {
  const LoadTotals& totals = now.totals;
  if (now.busy_slots != last_->busy_slots || now.queued != last_->queued) {
    unmatched_changes_ = ToCount(AddCounts(unmatched_changes_, 1));
  }
  last_->busy_slots = now.busy_slots;
  last_->queued = now.queued;
  last_->slots = std::max(last_->slots, now.slots);
  if (now.busy_slots == 0 || totals.busy_time == Seconds::zero() ||
      Elapsed(last_->measured, now.measured) <= options.max_signal_age) {
    return Finding::kNone;
  }
  const Seconds one_round = Seconds(options.interval) * Real(now.busy_slots);
  const bool per_round = totals.busy_time < 2 * one_round && 2 * totals.busy_time > one_round;
  return per_round || unmatched_changes_ >= 3 ? Finding::kStandsStill : Finding::kNone;
}

TotalsCheck::Finding TotalsCheck::ExamineTimes(const Reading& before, const Reading& now) const {
  const Seconds span = Elapsed(before.measured, now.measured);
  const Seconds busy = now.totals.busy_time - before.totals.busy_time;
  if (busy > kWrongByFactor * span * Real(std::max(before.slots, now.slots))) {
    return Finding::kBusyTimeTooLarge;
  }
  const double most_queued = Real(std::max(before.queued, now.queued)) +
                             Real(now.totals.arrivals - before.totals.arrivals) + 1;
  if (now.totals.arrivals > 0 &&
      now.totals.queued_time - before.totals.queued_time > kWrongByFactor * span * most_queued) {
    return Finding::kQueuedTimeTooLarge;
  }
  const Seconds seen_busy = span * Real(std::min(before.busy_slots, now.busy_slots));
  return busy > Seconds::zero() && kWrongByFactor * busy < seen_busy ? Finding::kBusyTimeTooSmall
                                                                     : Finding::kNone;
}

void TotalsCheck::Score(Finding finding) {
  if (finding == Finding::kNone) {
    sound_readings_ = std::min(sound_readings_, kSoundReadings - 1) + 1;
    if (sound_readings_ == kSoundReadings) score_ = 0;
    return;
  }
  // One fall is a restart, and two short jobs may happen to be running at two readings.
  const int weight = finding == Finding::kFell               ? kFullScore / 2
                     : finding == Finding::kBusyTimeTooSmall ? kFullScore / 3
                                                             : kFullScore;
  score_ = std::min(score_, kFullScore) + weight;
  sound_readings_ = 0;
  finding_ = finding;
}

Cause TotalsCheck::Explain() const {
  const auto cause = [](Literal text) {
    return Cause{.reason = Reason::kBadSample, .text = text, .subject = "load.totals"};
  };
  switch (finding_) {
    case Finding::kStandsStill:
      return cause("{subject} stand still while slots are busy, but must be running totals");
    case Finding::kBusyTimeTooSmall:
      return cause("{subject}.busy_time grows far too slowly to be in seconds");
    case Finding::kBusyTimeTooLarge:
      return cause("{subject}.busy_time grows far too fast to be in seconds");
    case Finding::kQueuedTimeTooLarge:
      return cause("{subject}.queued_time grows far too fast to be in seconds");
    case Finding::kMoreLateThanStarted:
      return cause("{subject} have more late starts than starts");
    default:
      return cause("{subject} keep falling, but must be running totals");
  }
}

void TotalsCheck::Reading::Persist(Archive& archive) {
  archive(measured, busy_slots, queued, slots, totals.arrivals, totals.starts, totals.late_starts,
          totals.completions, totals.abandoned, totals.busy_time, totals.queued_time);
  archive.Require(totals.arrivals >= 0, "a total is negative");
}

void TotalsCheck::Persist(Archive& archive) {
  archive(last_, last_measured_, unmatched_changes_, score_, sound_readings_, finding_);
}

void Distrust(Proposal& proposal, const Cause& doubt, int current_instances) {
  const bool grows =
      proposal.kind == Proposal::Kind::kSize && proposal.instances > current_instances;
  const bool reads_no_load =
      proposal.cause.reason == Reason::kFixed || proposal.cause.reason == Reason::kSchedule;
  if (grows || reads_no_load || proposal.kind == Proposal::Kind::kUnknown) return;
  proposal.kind = Proposal::Kind::kUnknown;
  proposal.cause = doubt;
}

}  // namespace bellows::internal
