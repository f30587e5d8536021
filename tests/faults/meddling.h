// What happens to a pool between rounds, other than by its controller.

#pragma once

#include <string_view>

#include "faults/world.h"

namespace bellows::faults {

// A crash, an outside launch, drain or resize, or the like. Returns what it was.
std::string_view Meddle(World& world);

// Launches that were in flight reach the host, if it is their time.
void LandLaunches(World& world);

// The host clears up the launches that no controller can know of: those never listed, whose record
// was lost in a restart or whose cancellation it falsely confirmed.
void SweepUnknowable(World& world);

}  // namespace bellows::faults
