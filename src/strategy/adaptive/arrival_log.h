// How many jobs arrived within any recent span, in fixed storage. Between its marks, arrivals are
// taken to be even.

#pragma once

#include <algorithm>
#include <cstddef>

#include "bellows/model/time.h"
#include "bellows/strategy/archive.h"
#include "strategy/adaptive/fading.h"
#include "strategy/adaptive/recent.h"

namespace bellows::internal::adaptive {

// The jobs whose allowed wait ran out during a span in which `arrivals` came. A job is not yet due
// while it is within that wait.
inline double FellDue(double not_due_before, double arrivals, double not_due_now) {
  return std::max(0.0, not_due_before + arrivals - not_due_now);
}

class ArrivalLog {
 public:
  // It remembers at least `reach`.
  explicit ArrivalLog(Seconds reach) : reach_(reach) {}

  // `arrivals` jobs came during the `span` that has passed since the last call.
  void Note(double arrivals, Seconds span) {
    // The newest stretch may be short, so the others must cover the reach.
    if (stretches_[0].seconds * (kStretches - 1) >= reach_.count()) stretches_.Push() = {};
    stretches_[0].seconds += span.count();
    stretches_[0].arrivals += arrivals;
  }

  double Within(Seconds last) const {
    double seconds = last.count();
    double arrivals = 0;
    for (std::size_t age = 0; age < kStretches && seconds > 0; ++age) {
      const Stretch& stretch = stretches_[age];
      if (stretch.seconds > seconds) return arrivals + stretch.arrivals * seconds / stretch.seconds;
      arrivals += stretch.arrivals;
      seconds -= stretch.seconds;
    }
    return arrivals;
  }

  void Persist(Archive& archive) { archive(stretches_); }

 private:
  static constexpr std::size_t kStretches = 64;

  struct Stretch {
    void Persist(Archive& archive) { PersistAmounts(archive, seconds, arrivals); }

    double seconds = 0;
    double arrivals = 0;
  };

  Seconds reach_;
  Recent<Stretch, kStretches> stretches_;
};

}  // namespace bellows::internal::adaptive
