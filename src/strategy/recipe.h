// A strategy as data: which one it is, its options, and what it wraps. A journal keeps this, so
// that a replay can make the same strategy without the program that first did.

#pragma once

#include <cstddef>
#include <string>
#include <variant>
#include <vector>

#include "strategy/declarations.h"

namespace bellows::internal {

// The host's own, of which nothing is known.
struct CustomOptions {};
struct MaxOptions {};
struct RetiringOptions {};

struct AdaptiveRecipe {
  // Its own time zone is not used: a journal has it beside the declared options.
  AdaptiveOptions options{};
  std::string time_zone = "UTC";
};

struct Recipe {
  // SpareOptions stand for Headroom().
  using Options = std::variant<CustomOptions, FixedOptions, BacklogOptions, ScheduleOptions,
                               TargetOptions, WatermarkOptions, BurstOptions, AdaptiveRecipe,
                               SpareOptions, MaxOptions, StabilizeOptions, RateLimitOptions,
                               AlignedOptions, ScaleToZeroOptions, RetiringOptions>;

  // The outermost part that has such options, or null.
  template <typename Wanted>
  const Wanted* Find() const {
    const Wanted* found = std::get_if<Wanted>(&options);
    for (std::size_t i = 0; found == nullptr && i < inner.size(); ++i) {
      found = inner[i].Find<Wanted>();
    }
    return found;
  }

  Options options{};
  std::vector<Recipe> inner{};
};

// Like any factory, it returns a strategy that refuses its Check() if something is wrong.
StrategyPtr MakeFromRecipe(const Recipe& recipe);

// The busy instances plus headroom. Spare() is the larger of this and what it wraps.
StrategyPtr Headroom(const SpareOptions& options);

// Proposes zero, while `inner` keeps watching so that it can take over again.
StrategyPtr Retiring(StrategyPtr inner);

}  // namespace bellows::internal
