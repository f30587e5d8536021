// The first phase: faults of every kind at once. Only safety can be asked of the controller here.

#pragma once

#include "faults/run.h"

namespace bellows::faults {

// Afterwards a controller is running, nothing holds it back, and no new fault comes.
void RunStorm(Run& run);

}  // namespace bellows::faults
