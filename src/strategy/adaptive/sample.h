// The strategy thinks in steps. A step is one round, or several if rounds come quickly.

#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "bellows/model/time.h"

namespace bellows::internal::adaptive {

// A lead time is a delay (see lead_time.h) and one step, and has at most this many steps.
inline constexpr std::size_t kMostStepsPerLead = 11;

// The load during one step. Apart from the backlog and the late jobs, it does not depend on the
// pool's size, so it can be replayed against any other size.
struct Sample {
  // The step's length in lead times, and the reverse as a whole number.
  double leads() const { return span / lead; }
  std::size_t steps_per_lead() const {
    return static_cast<std::size_t>(
        std::clamp(std::round(lead / span), 1.0, static_cast<double>(kMostStepsPerLead)));
  }
  // The jobs that have waited too long, if the pool has had this many slots. Negative if none has.
  double Overdue(double slots) const { return demand + backlog - slots - not_yet_due; }

  Seconds span{};
  Seconds lead{};
  Seconds service_time{};
  // How long a job may wait: as the objective says, or less if callers give up sooner.
  Seconds wait{};

  // At the step's end: the jobs that would be running if none had ever waited, and the others in
  // the pool, which would have ended by now.
  double demand = 0;
  double backlog = 0;
  // The jobs that arrived within the last `wait`.
  double not_yet_due = 0;

  // Over the step. A job falls due when its wait runs out, whether or not it has started.
  double mean_demand = 0;
  double arrivals = 0;
  double fell_due = 0;
  double late_jobs = 0;

  // The demand was absurd and has been cut off, so the step is no lesson.
  bool off_scale = false;
  // Jobs wait, but none has ended or run for long. Without a service time, their demand could be
  // anything.
  bool unmeasured = false;
};

}  // namespace bellows::internal::adaptive
