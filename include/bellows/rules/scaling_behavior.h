// Turns what each metric asks for into one size, as a Kubernetes HorizontalPodAutoscaler does:
// the largest wish, held back by stabilization windows, then by rate policies, then by the bounds.
// A failed metric forbids shrinking, but not growing.
//
//   TrackingStep step = DecideTracking(options, state, current, wishes, now);
//   if (Resize(step.instances)) state.NoteChange(now, step.instances - current);
//
// Threads: the caller owns the state. Times must not go back.

#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "bellows/model/count.h"
#include "bellows/model/reason.h"
#include "bellows/model/time.h"
#include "bellows/rules/change_log.h"
#include "bellows/rules/stabilization.h"

namespace bellows {

// At most `value` instances, or percent of the size at the period's start, per period.
struct RatePolicy {
  enum class Unit : std::uint8_t { kInstances, kPercent };

  Unit unit = Unit::kInstances;
  int value = 1;
  Duration period = std::chrono::seconds(15);
};

// Which of several policies binds.
enum class PolicyChoice : std::uint8_t { kMostChange, kLeastChange, kDisabled };

struct DirectionBehavior {
  // How long a wish must last. Unset: no time to grow, and 5 minutes to shrink.
  std::optional<Duration> window{};
  PolicyChoice select = PolicyChoice::kMostChange;
  // Empty: 100 percent per 15 seconds and, to grow, also 4 instances per 15 seconds.
  std::vector<RatePolicy> policies{};
};

struct ScalingBehavior {
  DirectionBehavior grow{};
  DirectionBehavior shrink{};
};

struct TrackingOptions {
  int min_instances = 1;
  int max_instances = internal::kMaxCount;
  // Unset is an autoscaler without a behavior block. It heads for the highest wish of the last
  // 5 minutes, even one that has passed, and at most doubles (or reaches 4) per decision.
  std::optional<ScalingBehavior> behavior{};
};

struct TrackingState {
  // Call when a step was carried out. Others' changes do not count against the policies.
  void NoteChange(Time time, int instances) { changes.Note(time, instances); }

  template <typename Archive>
  void Persist(Archive& archive) {
    archive(started, wishes, changes);
  }

  // While false, the next decision first notes the current size, and so waits out each window.
  bool started = false;
  internal::WishHistory wishes{};
  internal::ChangeLog changes{};
};

struct TrackingStep {
  enum class Outcome : std::uint8_t {
    kComputed,
    kDisabled,     // The pool is at zero though its minimum is not, which switches scaling off.
    kOutOfBounds,  // It jumps to the nearer bound.
    kMetricFailure,
  };

  int instances = 0;
  Outcome outcome = Outcome::kComputed;
  Guard held_by = Guard::kNone;
};

namespace internal {

inline constexpr Duration kDefaultShrinkWindow = std::chrono::minutes(5);
inline constexpr std::array<RatePolicy, 2> kDefaultRatePolicies = {
    {{.unit = RatePolicy::Unit::kPercent, .value = 100}, {.value = 4}}};

inline std::span<const RatePolicy> PoliciesOf(const DirectionBehavior& direction, bool grow) {
  if (!direction.policies.empty()) return direction.policies;
  return std::span(kDefaultRatePolicies).first(grow ? 2 : 1);
}

// The furthest that the policies let the pool go. Each counts from the size at its period's start:
//
//   base  = current - added + removed, within the period
//   limit = base +- value, or base x (1 +- value / 100), rounded in the direction of the change
inline int PolicyLimit(const DirectionBehavior& direction, bool grow, const ChangeLog& changes,
                       int current, Time now) {
  if (direction.select == PolicyChoice::kDisabled) return current;
  const bool take_highest = grow == (direction.select == PolicyChoice::kMostChange);
  int chosen = take_highest ? 0 : kMaxCount;
  for (const RatePolicy& policy : PoliciesOf(direction, grow)) {
    const ChangeLog::Totals recent = changes.Within(now, policy.period);
    const auto base = static_cast<double>(current - recent.added + recent.removed);
    const double value = grow ? policy.value : -static_cast<double>(policy.value);
    const double reach =
        policy.unit == RatePolicy::Unit::kPercent ? base * (1 + value / 100) : base + value;
    const int limit = grow ? CeilToCount(reach) : FloorToCount(reach);
    chosen = take_highest ? std::max(chosen, limit) : std::min(chosen, limit);
  }
  return grow ? std::max(chosen, current) : std::min(chosen, current);
}

inline Duration LongestPeriod(const std::optional<ScalingBehavior>& behavior) {
  Duration longest{};
  if (!behavior) return longest;
  for (const bool grow : {true, false}) {
    for (const RatePolicy& policy : PoliciesOf(grow ? behavior->grow : behavior->shrink, grow)) {
      longest = std::max(longest, policy.period);
    }
  }
  return longest;
}

inline void HoldStep(TrackingStep& step, int limit, Guard guard) {
  if (limit != step.instances) step = {.instances = limit, .held_by = guard};
}

inline TrackingStep Smooth(const std::optional<ScalingBehavior>& behavior, TrackingState& state,
                           int current, int wish, Time now) {
  TrackingStep step = {.instances = wish};
  if (!behavior) {
    // This window includes its far end.
    const Duration window = kDefaultShrinkWindow + Duration(1);
    HoldStep(step, state.wishes.Advance(now, wish, {}, window).highest, Guard::kStabilization);
    const int limit = std::max(ToCount(std::int64_t{2} * current), 4);
    HoldStep(step, std::min(step.instances, limit), Guard::kRateLimit);
    return step;
  }
  const WishHistory::Range range =
      state.wishes.Advance(now, wish, behavior->grow.window.value_or(Duration::zero()),
                           behavior->shrink.window.value_or(kDefaultShrinkWindow));
  const int stable = std::clamp(current, range.lowest, range.highest);
  HoldStep(step, stable, Guard::kStabilization);
  const bool grow = stable > current;
  const int limit =
      PolicyLimit(grow ? behavior->grow : behavior->shrink, grow, state.changes, current, now);
  HoldStep(step, grow ? std::min(stable, limit) : std::max(stable, limit), Guard::kRateLimit);
  return step;
}

}  // namespace internal

// `wishes` has one entry for each metric, unset if it has failed.
inline TrackingStep DecideTracking(const TrackingOptions& options, TrackingState& state,
                                   int current_instances,
                                   std::span<const std::optional<int>> wishes, Time now) {
  using Outcome = TrackingStep::Outcome;
  const int current = std::max(current_instances, 0);
  const int most = std::max(options.max_instances, 0);
  const int least = std::clamp(options.min_instances, 0, most);
  if (!state.started) state.wishes.Note(now, current);
  state.started = true;
  state.changes.Expire(now, internal::LongestPeriod(options.behavior));

  if (current == 0 && least > 0) return {0, Outcome::kDisabled};
  if (current < least) return {least, Outcome::kOutOfBounds, Guard::kMin};
  if (current > most) return {most, Outcome::kOutOfBounds, Guard::kMax};

  std::optional<int> largest;
  bool any_failed = false;
  for (const std::optional<int>& wish : wishes) {
    any_failed |= !wish;
    if (wish) largest = std::max(largest.value_or(0), *wish);
  }
  if (!largest || (any_failed && *largest < current)) return {current, Outcome::kMetricFailure};

  TrackingStep step = internal::Smooth(options.behavior, state, current, *largest, now);
  internal::HoldStep(step, std::max(step.instances, least), Guard::kMin);
  internal::HoldStep(step, std::min(step.instances, most), Guard::kMax);
  return step;
}

}  // namespace bellows
