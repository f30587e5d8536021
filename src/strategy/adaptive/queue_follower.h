// Sizes a pool whose host sees only the queue. An empty queue does not say how much room is left,
// so this probes for it, as a network sender does for bandwidth.
//
// A queue that lasts half the allowed wait and is not clearing adds a slot for each of its jobs, at
// most doubling the ready pool. Once it has gone, the size falls along a cubic curve: quickly to
// just above the size that was too small, slowly past it, and then ever faster, to zero.

#pragma once

#include <cstdint>

#include "bellows/model/time.h"
#include "bellows/strategy/adaptive.h"
#include "bellows/strategy/archive.h"
#include "bellows/strategy/context.h"

namespace bellows::internal::adaptive {

class QueueFollower {
 public:
  explicit QueueFollower(const WaitObjective& objective) : objective_(objective) {}

  // The time before the next reading went unseen.
  void Restart(int instances);
  // Returns the size. `passed` is the time since the previous reading.
  int Follow(std::int64_t queued, Seconds passed, Seconds lead, const Context& context);
  // There has been a queue for longer than a job may wait.
  bool outlasts_wait() const { return Seconds(queue_seconds_) > objective_.wait; }

  void Persist(Archive& archive);

 private:
  int Probe() const;

  WaitObjective objective_;
  double queued_ = 0;
  // For how long there has been a queue in seconds, or none in lead times.
  double queue_seconds_ = 0;
  double quiet_leads_ = 0;
  // In instances: where the curve starts, and where it is flat.
  double top_ = 0;
  double safe_ = 0;
};

}  // namespace bellows::internal::adaptive
