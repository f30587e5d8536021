#include <array>
#include <utility>

#include "config/keys/built_in.h"

namespace bellows::internal {
namespace {

template <typename Options, StrategyPtr (*kWrap)(StrategyPtr, const Options&)>
StrategyPtr DeclarePlain(Keys& keys, StrategyPtr inner) {
  return kWrap(std::move(inner), ReadOptions<Options>(keys));
}

StrategyPtr DeclareAligned(Keys& keys, StrategyPtr inner) {
  const auto options = ReadOptions<AlignedOptions>(keys);
  keys.Require("units");
  return Aligned(std::move(inner), options);
}

StrategyPtr DeclareScaleToZero(Keys& keys, StrategyPtr inner) {
  auto options = ReadOptions<ScaleToZeroOptions>(keys);
  keys.DeclareGroups("trigger", [&](std::string_view /*name*/, Keys& trigger) {
    options.triggers.push_back(ReadOptions<ActivationTrigger>(trigger));
  });
  return ScaleToZero(std::move(inner), std::move(options));
}

constexpr std::array<CombinatorEntry, 5> kCombinatorEntries = {{
    {"spare", "Keeps headroom above the busy instances.", DeclarePlain<SpareOptions, Spare>},
    {"aligned", "Moves each size to one that suits a number of partitions.", DeclareAligned},
    {"stabilize", "Moves only as far as all proposals within a window agree.",
     DeclarePlain<StabilizeOptions, Stabilize>},
    {"scale_to_zero", "Puts an inactive pool to sleep, and wakes it.", DeclareScaleToZero},
    {"rate_limit", "Limits how far the pool moves in a period.",
     DeclarePlain<RateLimitOptions, RateLimit>},
}};

}  // namespace

std::span<const CombinatorEntry> BuiltInCombinators() { return kCombinatorEntries; }

}  // namespace bellows::internal
