#include "strategy/adaptive/arrival_log.h"

#include "strategy/adaptive/fading.h"

namespace bellows::internal::adaptive {

void ArrivalLog::Note(double arrivals, Seconds span) {
  // The newest stretch may be short, so the others must cover the reach.
  if (stretches_[0].seconds * (kStretches - 1) >= reach_.count()) stretches_.Push() = {};
  stretches_[0].seconds += span.count();
  stretches_[0].arrivals += arrivals;
}

double ArrivalLog::Within(Seconds last) const {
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

void ArrivalLog::Stretch::Persist(Archive& archive) { PersistAmounts(archive, seconds, arrivals); }

}  // namespace bellows::internal::adaptive
