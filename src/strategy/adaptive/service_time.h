// The mean time for which a job holds a slot: busy time / jobs that ended.
//
// Where the host counts no jobs, the number in the pool gives two lower bounds on those that ended,
// and the higher one is used. One is the sum of its falls. The other is its churn: if m jobs come
// and m go at random between readings, its second difference has a variance of 4m.

#pragma once

#include <algorithm>

#include "bellows/model/time.h"
#include "bellows/strategy/archive.h"
#include "strategy/adaptive/fading.h"

namespace bellows::internal::adaptive {

class ServiceTime {
 public:
  // What the time between two readings showed. Where jobs are counted, both bounds are the count.
  struct Evidence {
    double busy_seconds = 0;
    double falls = 0;
    double churn = 0;
  };

  ServiceTime() = default;
  explicit ServiceTime(const Evidence& known) : sums_(known) {}

  void Note(const Evidence& evidence, double leads) {
    const double ended = std::max(evidence.falls, evidence.churn);
    const double retained = Retained(std::min(ended / kJobsRemembered, leads), 1);
    sums_ = {.busy_seconds = ZeroIfTiny(sums_.busy_seconds * retained + evidence.busy_seconds),
             .falls = ZeroIfTiny(sums_.falls * retained + evidence.falls),
             .churn = ZeroIfTiny(sums_.churn * retained + evidence.churn)};
  }

  // One job of a lead time stands in until some have ended.
  Seconds value(Seconds lead) const { return (Seconds(sums_.busy_seconds) + lead) / ended(); }
  bool has_seen_an_end() const { return ended() >= 2; }
  // The share of the jobs that end whose place is taken before a reading can show it.
  double hidden_share() const { return 1 - sums_.falls / ended(); }

  void Persist(Archive& archive) {
    PersistAmounts(archive, sums_.busy_seconds, sums_.falls, sums_.churn);
  }

 private:
  // It remembers this many jobs, and at least a lead time.
  static constexpr double kJobsRemembered = 2000;

  double ended() const { return std::max(sums_.falls, sums_.churn) + 1; }

  Evidence sums_;
};

}  // namespace bellows::internal::adaptive
