// The settings that are tried; sizing.h says what they mean. They are spread evenly over lazy,
// reactive and nearly fixed pools, so whichever kind of autoscaler suits a load, some are like it.

#pragma once

#include <array>
#include <cstddef>

namespace bellows::internal::adaptive {

inline constexpr std::size_t kSettings = 512;

// One number for each setting.
using Column = std::array<float, kSettings>;

// A floor below this is none.
inline constexpr float kLowestFloor = -5;

struct SettingTable {
  // In spreads.
  Column margin{};
  // In usual deviations.
  Column floor{};
  // The share of a held wish's excess that goes in a lead time.
  Column release{};
  // In spreads.
  Column band{};
  Column catch_up{};
};

// Saved state refers to settings by their place, so a change to the table needs a new version.
const SettingTable& Settings();

}  // namespace bellows::internal::adaptive
