// A host may keep only some totals, such as its arrivals. The others follow from its gauges.

#pragma once

#include "sim/history/history.h"

namespace bellows::internal {

// Fills in each count of jobs, and each time, that stayed at zero throughout. Lateness cannot be
// told so. Without any count of jobs, the history is left as one without totals.
void FillInUnkeptTotals(History& history);

}  // namespace bellows::internal
