#include "strategy/adaptive/late_counter.h"

#include <algorithm>
#include <utility>

#include "strategy/adaptive/fading.h"

namespace bellows::internal::adaptive {

namespace {

// Lateness that is guessed from the queue's length alone is put high, since a miss is the worse
// mistake.
constexpr double kCaution = 1.4;

}  // namespace

double LateCounter::Note(const QueueFlow& flow) {
  arrivals_.Note(flow.arrivals, flow.span);
  const double not_due_before = std::exchange(not_yet_due_, arrivals_.Within(wait_));

  double overdue = std::max(0.0, flow.queued - not_yet_due_);
  // A clock on the queue is better evidence than the count.
  if (flow.oldest_wait) overdue = *flow.oldest_wait > wait_ ? std::max(overdue, 1.0) : 0;

  // No reading, however absurd, makes more jobs late than have fallen due.
  const double may_be_late =
      FellDue(not_due_before, flow.arrivals, not_yet_due_) + due_but_uncounted_;
  double newly_overdue = 0;
  double late = 0;
  if (flow.late_starts) {
    const double told = *flow.late_starts + flow.abandoned;
    const double still_ahead = std::max(0.0, counted_ahead_ - told);
    newly_overdue = std::clamp(overdue - still_ahead, 0.0, may_be_late);
    late = std::max(0.0, told - counted_ahead_) + newly_overdue;
    counted_ahead_ = still_ahead + newly_overdue;
  } else {
    // The jobs that started since the last reading are taken to have waited as long as these.
    const double still_ahead = std::max(0.0, counted_ahead_ - flow.starts);
    if (overdue > 0) {
      newly_overdue = std::clamp(overdue + flow.starts - counted_ahead_, 0.0, may_be_late);
    }
    late = std::max((flow.oldest_wait ? 1 : kCaution) * newly_overdue, flow.abandoned);
    counted_ahead_ = std::min(overdue, still_ahead + newly_overdue);
  }
  due_but_uncounted_ =
      std::max(0.0, std::min(may_be_late - newly_overdue, flow.queued - counted_ahead_));
  return late;
}

void LateCounter::Persist(Archive& archive) {
  archive(arrivals_);
  PersistAmounts(archive, not_yet_due_, counted_ahead_, due_but_uncounted_);
}

}  // namespace bellows::internal::adaptive
