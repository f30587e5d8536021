// Saturating arithmetic for counts, so that no input makes a rule wrap or divide by zero.
// Not API. Threads: pure functions.

#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

namespace bellows::internal {

inline constexpr int kMaxCount = std::numeric_limits<int>::max();

constexpr std::int64_t NonNegative(std::int64_t value) { return std::max<std::int64_t>(value, 0); }

// Negative terms count as zero.
constexpr std::int64_t AddCounts(std::int64_t a, std::int64_t b) {
  constexpr std::int64_t kMax = std::numeric_limits<std::int64_t>::max();
  return NonNegative(a) > kMax - NonNegative(b) ? kMax : NonNegative(a) + NonNegative(b);
}

// How far `a` exceeds `b`, or zero. Negative terms count as zero.
constexpr std::int64_t Excess(std::int64_t a, std::int64_t b) {
  return NonNegative(NonNegative(a) - NonNegative(b));
}

// A divisor below one counts as one.
constexpr std::int64_t CeilDiv(std::int64_t dividend, std::int64_t divisor) {
  return dividend <= 0 ? 0 : (dividend - 1) / std::max<std::int64_t>(divisor, 1) + 1;
}

constexpr int ToCount(std::int64_t value) {
  return static_cast<int>(std::clamp<std::int64_t>(value, 0, kMaxCount));
}

// NaN counts as zero.
constexpr int FloorToCount(double value) {
  if (value >= kMaxCount) return kMaxCount;
  return value > 0 ? static_cast<int>(value) : 0;
}

// NaN counts as zero.
constexpr int CeilToCount(double value) {
  const int whole = FloorToCount(value);
  return whole < kMaxCount && value > whole ? whole + 1 : whole;
}

}  // namespace bellows::internal
