// Turns the load in successive snapshots into samples that do not depend on the pool's size.
//
// Demand is the number of jobs that would be running if none had ever waited or given up. With a
// mean service time S,
//
//   d backlog / dt = (queued - backlog) / S           jobs in the pool that would have ended by now
//   d lost / dt    = abandoned per second - lost / S  jobs that left, but would still be running
//   demand         = busy + queued - backlog + lost
//
// What a host does not count is estimated, and totals that go back are ignored for one reading.

#pragma once

#include <optional>

#include "bellows/model/snapshot.h"
#include "bellows/model/time.h"
#include "bellows/strategy/archive.h"
#include "strategy/adaptive/late_counter.h"
#include "strategy/adaptive/sample.h"
#include "strategy/adaptive/service_time.h"

namespace bellows::internal::adaptive {

class LoadMeter {
 public:
  struct Scale {
    Seconds lead{};
    // Demand is cut off here, so that one absurd reading cannot outweigh all the others.
    double most_demand = 0;
  };

  explicit LoadMeter(Duration wait, const ServiceTime& service_time = {})
      : wait_(wait), service_time_(service_time), late_counter_(wait) {}

  // The time from the previous reading to `measured`; unset if there is none.
  std::optional<Seconds> SinceReading(Time measured) const;
  // Takes a reading that has no step before it.
  void Restart(const Load& load, Time measured);
  // Adds a reading to the open step. One that is no later than the previous one is ignored.
  void Read(const Load& load, Time measured, const Scale& scale);

  Seconds open_span() const { return Seconds(step_.seconds); }
  // The open step must have a span.
  Sample CloseStep(const Scale& scale);

  void Persist(Archive& archive);

 private:
  struct Gauges {
    static Gauges Of(const Load& load, Time measured);
    double jobs() const { return busy + queued; }
    void Persist(Archive& archive);

    Time time{};
    double busy = 0;
    double queued = 0;
    // Unset if the host counts no arrivals.
    std::optional<LoadTotals> totals{};
  };
  // Sums over a stretch of time.
  struct Flow {
    double seconds = 0;
    double busy_seconds = 0;
    double queued_seconds = 0;
    double arrivals = 0;
    double abandoned = 0;
    double late_jobs = 0;
  };

  Seconds Patience(const Flow& step);

  Seconds wait_;
  ServiceTime service_time_;
  LateCounter late_counter_;
  std::optional<Gauges> last_;
  // Of the jobs in the pool, between the last two readings.
  double last_change_ = 0;
  Flow step_;

  // At the end of the last step.
  double backlog_ = 0;
  double lost_ = 0;
  double not_yet_due_ = 0;
  // For how many lead times there have been running jobs.
  double busy_leads_ = 0;
  // By how many seconds callers give up before the allowed wait has passed.
  double impatience_ = 0;
};

}  // namespace bellows::internal::adaptive
