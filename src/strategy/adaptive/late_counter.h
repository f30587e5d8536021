// Counts late jobs as they become late, not when they start, so that a queue that is stuck spends
// the budget too. Jobs are taken to start in order of arrival, so
//
//   overdue = queued - jobs that arrived within the allowed wait

#pragma once

#include <optional>

#include "bellows/model/time.h"
#include "bellows/strategy/archive.h"
#include "strategy/adaptive/arrival_log.h"

namespace bellows::internal::adaptive {

// What happened at the queue between two readings.
struct QueueFlow {
  Seconds span{};
  double arrivals = 0;
  // Jobs that left the queue for a slot.
  double starts = 0;
  // Unset if the host does not count them.
  std::optional<double> late_starts{};
  double abandoned = 0;
  // At the second reading.
  double queued = 0;
  std::optional<Duration> oldest_wait{};
};

class LateCounter {
 public:
  explicit LateCounter(Duration wait) : wait_(wait), arrivals_(wait) {}

  // Returns the jobs that became late.
  double Note(const QueueFlow& flow);

  const ArrivalLog& arrivals() const { return arrivals_; }

  void Persist(Archive& archive);

 private:
  Duration wait_;
  ArrivalLog arrivals_;
  double not_yet_due_ = 0;
  // Jobs that were counted while they waited, and must not count again when they start.
  double counted_ahead_ = 0;
  // Queued jobs that have fallen due by the log, which does not know just when they arrived.
  double due_but_uncounted_ = 0;
};

}  // namespace bellows::internal::adaptive
