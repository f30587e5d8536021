// How many jobs arrived within any recent span, in fixed storage. Between its marks, arrivals are
// taken to be even.

#pragma once

#include <cstddef>

#include "bellows/model/time.h"
#include "bellows/strategy/archive.h"
#include "strategy/adaptive/recent.h"

namespace bellows::internal::adaptive {

class ArrivalLog {
 public:
  // It remembers at least `reach`.
  explicit ArrivalLog(Seconds reach) : reach_(reach) {}

  // `arrivals` jobs came during the `span` that has passed since the last call.
  void Note(double arrivals, Seconds span);
  double Within(Seconds last) const;

  void Persist(Archive& archive) { archive(stretches_); }

 private:
  static constexpr std::size_t kStretches = 64;

  struct Stretch {
    void Persist(Archive& archive);

    double seconds = 0;
    double arrivals = 0;
  };

  Seconds reach_;
  Recent<Stretch, kStretches> stretches_;
};

}  // namespace bellows::internal::adaptive
