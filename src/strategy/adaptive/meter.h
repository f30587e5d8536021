// Turns the load in successive snapshots into samples that do not depend on the pool's size.
//
// Demand is the number of jobs that would be running if none had ever waited. The rest of the jobs
// in the pool are its backlog: they would have ended by now. With a mean service time S,
//
//   d backlog / dt = (queued - backlog) / S        demand = busy + queued - backlog
//
// What a host does not count is estimated, and totals that go back are ignored for one step.

#pragma once

#include <optional>

#include "bellows/model/snapshot.h"
#include "bellows/model/time.h"
#include "bellows/strategy/archive.h"

namespace bellows::internal::adaptive {

// One step, from the previous reading to this one.
struct Sample {
  // The step's length in lead times.
  double leads() const { return span / lead; }

  Seconds span{};
  Seconds lead{};
  Seconds service_time{};
  double demand = 0;
  double backlog = 0;
  // These three are over the step.
  double mean_demand = 0;
  double arrivals = 0;
  double late_starts = 0;
  // The demand was cut off, so the step is no lesson.
  bool off_scale = false;
};

class LoadMeter {
 public:
  explicit LoadMeter(Duration wait) : wait_(wait) {}

  // The time from the previous reading to `measured`; unset if there is none.
  std::optional<Seconds> SinceReading(Time measured) const;
  // Takes a reading that has no step before it.
  void Restart(const Load& load, Time measured);
  // `measured` must be later than the previous reading. Demand is cut off at `most_demand`, so
  // that one absurd reading cannot outweigh all the others.
  Sample Read(const Load& load, Time measured, Seconds lead, double most_demand);

  void Persist(Archive& archive);

 private:
  struct Gauges {
    double jobs() const { return busy + queued; }
    void Persist(Archive& archive);

    Time time{};
    double busy = 0;
    double queued = 0;
    bool overdue = false;
    // Unset if the host counts no arrivals.
    std::optional<LoadTotals> totals{};
  };
  struct Flow {
    double mean_busy = 0;
    double mean_queued = 0;
    double arrivals = 0;
    double late_starts = 0;
    // What the step says of the service time; unset if it says nothing.
    std::optional<double> completions{};
  };

  Gauges ReadGauges(const Load& load, Time measured, Seconds lead) const;
  Seconds ServiceTime(Seconds lead) const;
  Flow Estimate(const Gauges& before, const Gauges& now, Seconds span, Seconds lead) const;
  static void Count(const Gauges& before, const Gauges& now, Seconds span, Flow& flow);

  Duration wait_;
  std::optional<Gauges> last_;
  double last_change_ = 0;
  double backlog_ = 0;
  // Fading sums, whose ratio is the service time.
  double busy_seconds_ = 0;
  double completions_ = 0;
};

}  // namespace bellows::internal::adaptive
