// Knative's autoscaler: a slow window, a fast window and a panic mode.
//
//   need = ceil(mean load / target), for each window
//
// When calm, the answer is the slow window's need. Once the fast window needs panic_threshold times
// the ready instances, it is the highest need of either window, and does not fall until a whole
// slow window has passed without that.
//
// Record exactly one sample a second: they are summed, and a skipped second counts as zero. The
// rates are per decision. The strategy in strategy/burst.h takes care of both.
// Threads: the caller owns the state. Decision times must not go back.

#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>

#include "bellows/model/count.h"
#include "bellows/model/reason.h"
#include "bellows/model/time.h"
#include "bellows/rules/second_window.h"
#include "bellows/rules/sliding_peak.h"

namespace bellows {

// The fields are those of BurstOptions.
struct BurstRuleOptions {
  double target = 70;
  Duration stable_window = std::chrono::minutes(1);
  Duration panic_window = std::chrono::seconds(6);
  double panic_threshold = 2;
  double max_grow_rate = 1000;
  double max_shrink_rate = 2;
  Duration shrink_delay{};
  int activation_instances = 1;
};

struct BurstState {
  bool panicking() const { return panic_at.has_value(); }

  template <typename Archive>
  void Persist(Archive& archive) {
    archive(slow, fast, panic_at, peak_instances, answers);
  }

  internal::SecondWindow slow{};
  internal::SecondWindow fast{};
  // When the pool was last hot, while it is in panic.
  std::optional<Time> panic_at{};
  int peak_instances = 0;
  internal::SlidingPeak<int> answers{};
};

struct BurstStep {
  int instances = 0;
  // The need, before rates, panic's memory and the delay.
  int wanted_instances = 0;
  Guard held_by = Guard::kNone;
  double slow_load = 0;
  double fast_load = 0;
};

namespace internal {

inline constexpr Duration kBurstDecisionInterval = std::chrono::seconds(2);

// The highest answer within the delay, which is counted in whole decision intervals.
inline int DelayAnswer(Duration delay, SlidingPeak<int>& answers, int answer, Time now) {
  if (delay <= Duration::zero()) return answer;
  const Duration since_epoch =
      std::max(now, Time::min() + kBurstDecisionInterval).time_since_epoch();
  const Duration into_slot =
      (since_epoch % kBurstDecisionInterval + kBurstDecisionInterval) % kBurstDecisionInterval;
  const Time slot(since_epoch - into_slot);
  answers.Expire(slot, delay);
  answers.Note(slot, answer);
  return std::max(answer, answers.peak().value_or(answer));
}

inline int BurstNeed(const BurstRuleOptions& options, double mean_load) {
  return CeilToCount(mean_load / std::max(options.target, 0.01));
}

// In these three, an empty pool counts as one instance.
inline bool IsHot(const BurstRuleOptions& options, int fast_need, int ready) {
  return static_cast<double>(fast_need) / std::max(ready, 1) >= options.panic_threshold;
}
inline int LeastAfterOneStep(const BurstRuleOptions& options, int ready) {
  return FloorToCount(std::max(ready, 1) / std::max(options.max_shrink_rate, 1.0));
}
inline int MostAfterOneStep(const BurstRuleOptions& options, int ready) {
  return CeilToCount(options.max_grow_rate * std::max(ready, 1));
}

inline BurstStep DecideOnMeans(const BurstRuleOptions& options, BurstState& state, double slow_load,
                               double fast_load, int ready, Time now) {
  const int slow_need = BurstNeed(options, slow_load);
  const int fast_need = BurstNeed(options, fast_load);
  if (IsHot(options, fast_need, ready)) {
    state.panic_at = now;
  } else if (state.panic_at && Elapsed(*state.panic_at, now) > options.stable_window) {
    state.panic_at.reset();
    state.peak_instances = 0;
  }

  const int need = state.panicking() ? std::max(slow_need, fast_need) : slow_need;
  const int least = LeastAfterOneStep(options, ready);
  const int most = MostAfterOneStep(options, ready);
  const int activation = need > 0 ? options.activation_instances : 0;
  BurstStep step = {.instances = std::max({std::min(std::max(need, least), most), activation, 0}),
                    .wanted_instances = std::max(need, activation),
                    .slow_load = slow_load,
                    .fast_load = fast_load};
  if (step.instances != step.wanted_instances) step.held_by = Guard::kRateLimit;

  int remembered = step.instances;
  if (state.panicking()) {
    remembered = state.peak_instances = std::max(state.peak_instances, step.instances);
  }
  remembered = DelayAnswer(options.shrink_delay, state.answers, remembered, now);
  if (remembered != step.instances) step.held_by = Guard::kStabilization;
  step.instances = remembered;
  return step;
}

}  // namespace internal

// Forgets everything. A pool of several instances starts in panic, so it cannot shrink at once.
inline void StartBurst(BurstState& state, int ready_instances, Time now) {
  state.slow.Clear();
  state.fast.Clear();
  state.answers.Clear();
  state.panic_at = ready_instances > 1 ? std::optional(now) : std::nullopt;
  state.peak_instances = ready_instances > 1 ? ready_instances : 0;
}

// `load` is that of the whole pool. One that is not finite is dropped; a negative one is zero.
inline void RecordBurstLoad(const BurstRuleOptions& options, BurstState& state, double load,
                            Time time) {
  if (!std::isfinite(load)) return;
  state.slow.Record(options.stable_window, internal::SecondOf(time), std::max(load, 0.0));
  state.fast.Record(options.panic_window, internal::SecondOf(time), std::max(load, 0.0));
}

// Unset, with the state unchanged, if the slow window has no sample.
inline std::optional<BurstStep> DecideBurst(const BurstRuleOptions& options, BurstState& state,
                                            int ready_instances, Time now) {
  const std::optional<double> slow_load = state.slow.Mean(internal::SecondOf(now));
  if (!slow_load) return std::nullopt;
  const double fast_load = state.fast.Mean(internal::SecondOf(now)).value_or(0);
  return internal::DecideOnMeans(options, state, *slow_load, fast_load, ready_instances, now);
}

}  // namespace bellows
