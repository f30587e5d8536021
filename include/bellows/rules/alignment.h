// Moves a parallelism to one that suits n indivisible units, such as partitions or key groups.
//
//   Align({.current = 10, .target = 60, .units = 200}).parallelism == 67
//
// The busiest of p tasks holds ceil(n / p) units. With t the clamped target and U the most tasks
// allowed, the default mode picks the load L = max(floor(n / t), ceil(n / U)), the largest that is
// no more than the target's even share, and the fewest tasks that carry it, ceil(n / L), in
// constant time. The other modes give Flink's answers, by searching upwards from the target.
// Threads: pure functions.

#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "bellows/model/count.h"

namespace bellows {

enum class AlignmentMode : std::uint8_t {
  kOptimal,
  // What is accepted (a divisor of n, or also any lighter floor(n / p)), and what happens if
  // nothing is (fewer tasks; fewer unless that reverses the change; the target as it is).
  kDivisorOrShrink,
  kDivisorOrBlock,
  kLighterOrBlock,
  kLighterOrKeep,
  kDivisorOrKeep,
  kOff,
};

struct AlignmentInput {
  int current = 1;
  int target = 1;
  // Zero or less: there is nothing to align to.
  int units = 0;
  int min_parallelism = 1;
  // Wins over min_parallelism if the two conflict.
  int max_parallelism = internal::kMaxCount;
  AlignmentMode mode = AlignmentMode::kOptimal;
};

struct Alignment {
  int parallelism = 1;
  // No parallelism within reach suited the units, so the result falls short of the target.
  bool limited = false;

  bool operator==(const Alignment&) const = default;
};

namespace internal {

constexpr int CeilDivPositive(int dividend, int divisor) { return (dividend - 1) / divisor + 1; }

// The functions below take an input whose limits are sane and whose target lies within them.
constexpr Alignment AlignOptimally(const AlignmentInput& in) {
  const int even_share = in.units / in.target;
  const int lightest =
      in.max_parallelism >= in.units ? 1 : CeilDivPositive(in.units, in.max_parallelism);
  const int fewest = CeilDivPositive(in.units, std::max(even_share, lightest));
  const int parallelism = std::max(in.min_parallelism, fewest);
  return {.parallelism = parallelism, .limited = parallelism < in.target};
}

constexpr std::optional<int> SearchAligned(const AlignmentInput& in) {
  const bool lighter_will_do =
      in.mode == AlignmentMode::kLighterOrBlock || in.mode == AlignmentMode::kLighterOrKeep;
  int last = std::min(in.units, in.max_parallelism);
  if (in.mode == AlignmentMode::kDivisorOrShrink) {
    if (in.target <= in.units / 2) last = std::min(last, in.units / 2);
  } else if (in.target < in.current) {
    last = std::min(last, in.current);
  }
  // Of all p with the same floor(n / p) only the greatest can divide n, so the search takes one
  // step per load rather than one per parallelism.
  for (int p = in.target; p <= last;) {
    const int load = in.units / p;
    if (in.units % p == 0 || (lighter_will_do && load < in.units / in.target)) return p;
    const int greatest = in.units / load;
    p = in.units % load == 0 ? greatest : greatest + 1;
  }
  return std::nullopt;
}

constexpr int ShrinkToFit(const AlignmentInput& in) {
  const auto heavier = static_cast<int>(in.units / (std::int64_t{in.units / in.target} + 1));
  const bool divides = heavier > 0 && in.units % heavier == 0;
  return std::max(divides ? heavier : heavier + 1, in.min_parallelism);
}

constexpr Alignment AlignBySearch(const AlignmentInput& in) {
  if (const std::optional<int> found = SearchAligned(in)) return {*found};
  if (in.mode == AlignmentMode::kLighterOrKeep || in.mode == AlignmentMode::kDivisorOrKeep) {
    return {in.target};
  }
  const int fewer = ShrinkToFit(in);
  if (in.mode == AlignmentMode::kDivisorOrShrink) return {fewer, true};
  const bool reverses = in.target > in.current ? fewer <= in.current : fewer >= in.current;
  const int parallelism = reverses ? in.current : fewer;
  return {parallelism, parallelism != in.target};
}

}  // namespace internal

constexpr Alignment Align(const AlignmentInput& in) {
  const int most = std::max(in.max_parallelism, 1);
  const int least = std::clamp(in.min_parallelism, 1, most);
  const int target = std::clamp(in.target, least, most);
  const bool unchanged = target == in.current && in.mode != AlignmentMode::kDivisorOrShrink;
  if (unchanged || in.units <= 0 || in.mode == AlignmentMode::kOff) return {target};
  const AlignmentInput sane = {in.current, target, in.units, least, most, in.mode};
  return in.mode == AlignmentMode::kOptimal ? internal::AlignOptimally(sane)
                                            : internal::AlignBySearch(sane);
}

}  // namespace bellows
