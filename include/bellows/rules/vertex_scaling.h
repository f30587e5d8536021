// Sizes one vertex of a streaming job from its rates (see dataflow_rates.h), as Flink's autoscaler
// does:
//
//   need(u)     = catch-up rate + target rate x restart time / catch-up time + target rate / u
//   parallelism = ceil(current x need(target utilization) / true rate), then limited and aligned
//
// Threads: pure functions.

#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>
#include <span>

#include "bellows/model/count.h"
#include "bellows/model/time.h"
#include "bellows/rules/alignment.h"
#include "bellows/rules/dataflow_rates.h"
#include "bellows/rules/sliding_peak.h"

namespace bellows {

struct VertexOptions {
  double target_utilization = 0.7;
  // Outside these, a vertex is worth a restart of the job. Unset: the target, plus and minus 0.3.
  std::optional<double> max_utilization{};
  std::optional<double> min_utilization{};
  // Shorter clears a lag sooner, with more tasks. Zero makes no room for lag.
  Duration catch_up_time = std::chrono::minutes(30);
  // How long a change stops the job. What arrives meanwhile has to be caught up too.
  Duration restart_time = std::chrono::minutes(5);
  // The shares of its tasks that one change may take from a vertex, and add to it.
  double max_shrink_share = 0.6;
  double max_grow_share = 100'000;
  // A vertex that is already beyond these is not forced back.
  int min_parallelism = 1;
  int max_parallelism = 200;
  AlignmentMode alignment = AlignmentMode::kOptimal;
  // Growth was ineffective if it brought less than this share of the rate that it should have.
  double effectiveness_threshold = 0.1;
  // Whether ineffective growth stops further growth, or is only reported.
  bool block_ineffective = false;
  // Learns from this many past changes how far from linearly a vertex scales. Unset: it does not.
  std::optional<int> scalability_changes{};
  double min_scalability = 0.5;
};

struct VertexRates {
  double true_rate = kUnknownRate;
  double target_rate = kUnknownRate;
  double catch_up_rate = 0;
};

// A change that was carried out, and the rates when it was decided.
struct VertexChange {
  int from = 1;
  int to = 1;
  double true_rate = kUnknownRate;
  double expected_rate = kUnknownRate;
};

struct VertexInput {
  int current = 1;
  // A hard ceiling: Flink's maximum parallelism.
  int key_groups = internal::kMaxCount;
  // What the tasks share: a source's partitions or else, if its input is keyed, the key groups.
  int partitions = 0;
  bool keyed = false;
  VertexRates rates{};
  // Of the whole job. In backlog, only a vertex that cannot cope at all is outside its bounds.
  bool backlog = false;
  // Oldest first.
  std::span<const VertexChange> history{};
};

struct VertexStep {
  int parallelism = 1;
  // The raw wish, before any limit or alignment.
  int wanted_parallelism = 1;
  // What the rule would answer if it ignored ineffective growth.
  int aligned_parallelism = 1;
  // False if a rate is unknown, and so nothing changes.
  bool known = false;
  // The parallelism changes, and the true rate is not between the thresholds.
  bool outside = false;
  // See Alignment::limited.
  bool limited = false;
  // It would grow, though its last growth brought too little.
  bool ineffective = false;
  // The true rates needed at the target, the highest and the lowest utilization.
  double capacity = kUnknownRate;
  double grow_threshold = kUnknownRate;
  double shrink_threshold = kUnknownRate;
  // The true rate after the change, if the vertex scales linearly.
  double expected_rate = kUnknownRate;
};

namespace internal {

inline double NeededRate(const VertexOptions& options, const VertexRates& rates, double utilization,
                         Duration restart_time) {
  if (std::isnan(rates.target_rate) || std::isnan(rates.catch_up_rate)) return kUnknownRate;
  if (utilization <= 0) return kEndlessRate;
  const double catch_up_seconds = Seconds(options.catch_up_time).count();
  const double after_restart =
      catch_up_seconds > 0 ? rates.target_rate * Seconds(restart_time).count() / catch_up_seconds
                           : 0;
  return std::round(rates.catch_up_rate + after_restart +
                    rates.target_rate / std::min(utilization, 1.0));
}

// The least-squares fit of rate = coefficient x parallelism x the rate per task at the smallest.
// Over the changes, with p the parallelism before one and p0 the smallest p:
//
//   coefficient = sum(p x rate) / (sum(p^2) x rate at p0 / p0), from min_scalability to 1
inline double Scalability(const VertexOptions& options, std::span<const VertexChange> history) {
  if (!options.scalability_changes || history.empty() ||
      std::ssize(history) < *options.scalability_changes) {
    return 1;
  }
  const VertexChange* smallest = history.data();
  double products = 0;
  double squares = 0;
  for (const VertexChange& change : history) {
    if (change.from <= smallest->from) smallest = &change;
    products += change.from * change.true_rate;
    squares += static_cast<double>(change.from) * change.from;
  }
  const double fit = Quotient(products, squares * Quotient(smallest->true_rate, smallest->from));
  const double coefficient = std::max({fit, options.min_scalability, 0.01});
  return coefficient < 1 ? RoundDecimal(coefficient, 2, DecimalRounding::kUp) : 1;
}

inline bool GrowthWasIneffective(const VertexOptions& options, const VertexInput& in) {
  if (in.history.empty()) return false;
  const VertexChange& last = in.history.back();
  if (last.to != in.current || last.to <= last.from) return false;
  const double gained =
      Quotient(in.rates.true_rate - last.true_rate, last.expected_rate - last.true_rate);
  return !(gained >= options.effectiveness_threshold);
}

}  // namespace internal

inline VertexStep ScaleVertex(const VertexOptions& options, VertexInput in) {
  constexpr double kUsualMargin = 0.3;
  const double target = options.target_utilization;
  const double highest = in.backlog ? 1 : options.max_utilization.value_or(target + kUsualMargin);
  const double lowest = in.backlog ? 0 : options.min_utilization.value_or(target - kUsualMargin);
  const double true_rate = in.rates.true_rate;
  in.current = std::max(in.current, 1);
  VertexStep step{
      .parallelism = in.current,
      .wanted_parallelism = in.current,
      .aligned_parallelism = in.current,
      .capacity = internal::NeededRate(options, in.rates, target, options.restart_time),
      .grow_threshold = internal::NeededRate(options, in.rates, highest, Duration::zero()),
      .shrink_threshold = internal::NeededRate(options, in.rates, lowest, options.restart_time)};
  step.known = !std::isnan(true_rate) && !std::isnan(step.capacity);
  if (!step.known) return step;

  const double wish =
      internal::Quotient(step.capacity, true_rate) / internal::Scalability(options, in.history);
  const double factor =
      std::min(std::max(wish, 1 - options.max_shrink_share), 1 + options.max_grow_share);
  const Alignment alignment = Align(
      {.current = in.current,
       .target = internal::CeilToCount(factor * in.current),
       .units = in.partitions > 0 ? in.partitions : (in.keyed ? in.key_groups : 0),
       .min_parallelism = std::min(in.current, options.min_parallelism),
       .max_parallelism = std::min(in.key_groups, std::max(in.current, options.max_parallelism)),
       .mode = options.alignment});
  step.wanted_parallelism = std::max(internal::CeilToCount(wish * in.current), 1);
  step.aligned_parallelism = alignment.parallelism;
  step.limited = alignment.limited;
  step.ineffective =
      step.aligned_parallelism > in.current && internal::GrowthWasIneffective(options, in);
  if (step.aligned_parallelism == in.current || (step.ineffective && options.block_ineffective))
    return step;

  step.parallelism = step.aligned_parallelism;
  step.expected_rate = internal::RoundRate(true_rate / in.current * step.parallelism);
  step.outside = true_rate < step.grow_threshold || true_rate > step.shrink_threshold;
  return step;
}

namespace internal {

// Lets a vertex shrink only once it has wanted to for a whole delay, and only to the largest
// parallelism that it wanted within the last one. Clear() it whenever the job is rescaled.
class ShrinkDelay {
 public:
  struct Wish {
    int parallelism = 1;
    bool outside = false;
  };

  Wish Next(Duration delay, int current, const VertexStep& step, Time now) {
    const Wish wish{step.parallelism, step.outside};
    if (!step.known) return wish;
    if (step.parallelism >= current || delay <= Duration::zero()) {
      Clear();
      return wish;
    }
    if (!since_) since_ = now;
    // A wish exactly as old as the delay still counts.
    if (delay < Duration::max()) wishes_.Expire(now, delay + Duration(1));
    wishes_.Note(now, wish);
    return Elapsed(*since_, now) >= delay ? wishes_.peak().value_or(wish) : Wish{current};
  }

  void Clear() {
    since_.reset();
    wishes_.Clear();
  }

  // When the vertex began wanting to shrink.
  std::optional<Time> since() const { return since_; }

 private:
  struct Fewer {
    bool operator()(const Wish& a, const Wish& b) const { return a.parallelism < b.parallelism; }
  };

  std::optional<Time> since_;
  SlidingPeak<Wish, Fewer> wishes_;
};

}  // namespace internal
}  // namespace bellows
