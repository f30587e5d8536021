#include "strategy/adaptive/service_time.h"

#include <algorithm>

#include "strategy/adaptive/fading.h"

namespace bellows::internal::adaptive {
namespace {

// It remembers this many jobs, and at least a lead time.
constexpr double kJobsRemembered = 2000;

}  // namespace

void ServiceTime::Note(const Evidence& evidence, double leads) {
  const double ended = std::max(evidence.falls, evidence.churn);
  const double retained = Retained(std::min(ended / kJobsRemembered, leads), 1);
  sums_ = {.busy_seconds = ZeroIfTiny(sums_.busy_seconds * retained + evidence.busy_seconds),
           .falls = ZeroIfTiny(sums_.falls * retained + evidence.falls),
           .churn = ZeroIfTiny(sums_.churn * retained + evidence.churn)};
}

double ServiceTime::ended() const { return std::max(sums_.falls, sums_.churn) + 1; }

Seconds ServiceTime::value(Seconds lead) const {
  return (Seconds(sums_.busy_seconds) + lead) / ended();
}

double ServiceTime::hidden_share() const { return 1 - sums_.falls / ended(); }

void ServiceTime::Persist(Archive& archive) {
  PersistAmounts(archive, sums_.busy_seconds, sums_.falls, sums_.churn);
}

}  // namespace bellows::internal::adaptive
