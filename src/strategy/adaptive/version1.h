// Reads what version 1 of the strategy saved, and keeps all that still has a meaning. Its margins
// and regressions belong to another method, and are passed over.

#pragma once

#include "bellows/strategy/archive.h"
#include "strategy/adaptive/budget.h"
#include "strategy/adaptive/lead_time.h"
#include "strategy/adaptive/level.h"
#include "strategy/adaptive/service_time.h"
#include "strategy/adaptive/trend.h"

namespace bellows::internal::adaptive {

struct Version1 {
  ServiceTime service_time{};
  Trend trend{};
  Level level{};
  Account account{};
  // In lead times.
  double account_age = 0;
};

// The archive must be restoring, and past its Begin(). The lead time's fields have not changed.
Version1 ReadVersion1(Archive& archive, LeadTime& lead_time);

}  // namespace bellows::internal::adaptive
