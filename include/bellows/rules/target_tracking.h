// How many instances bring one metric to its target, as a Kubernetes HorizontalPodAutoscaler
// works it out:
//
//   instances = ceil(measured instances x measured / target), unless the ratio is within tolerance
//
//   TrackTarget({.kind = MetricKind::kTotalPerInstance, .target = 30},
//               {.current_instances = 4, .observed_instances = 4, .value = 200})->instances == 7
//
// Measurements are rounded up to thousandths and utilization down to whole percents. Instances
// without a usable sample are assumed to argue against the change. rules/scaling_behavior.h turns
// the answers of several metrics into one size. Threads: pure functions.

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>

#include "bellows/model/count.h"

namespace bellows {

enum class MetricKind : std::uint8_t {
  // Measured on each instance.
  kUtilization,   // The target is a share of what the instances requested.
  kAverageValue,  // The target is the mean.
  // Measured once for the pool.
  kValue,             // It falls as the pool grows, like a latency.
  kTotalPerInstance,  // It is shared out, like a queue's length; the target is one instance's part.
};

// How far above and below its target, as a share of it, a metric may be without a change.
struct Tolerance {
  double grow = 0.1;
  double shrink = 0.1;
};

struct TrackingGoal {
  MetricKind kind = MetricKind::kUtilization;
  double target = 0.8;
  // What an instance uses when it has no work, in the unit of the measurement. It is taken off
  // both the measurement and the target, since more instances do not dilute it.
  double footprint = 0;
  Tolerance tolerance{};
  // Samples of starting and warming instances mislead, as those of CPU do.
  bool skewed_by_start_up = false;
};

struct InstanceSample {
  enum class Phase : std::uint8_t {
    kReady,
    kUnready,   // Was ready.
    kPending,   // Not yet running.
    kStarting,  // Running, not yet ready.
    kWarming,   // Ready, but sampled before that.
    kTerminating,
    kFailed,
  };

  Phase phase = Phase::kReady;
  std::optional<double> usage{};
  std::optional<double> request{};
  // How many instances are like this.
  int count = 1;
};

struct TrackingInput {
  // The size last asked for, and the instances that exist.
  int current_instances = 0;
  int observed_instances = 0;
  // For a metric of the whole pool.
  std::optional<double> value{};
  // kValue uses only their phases, and kTotalPerInstance nothing.
  std::span<const InstanceSample> instances{};
};

struct MetricWish {
  int instances = 0;
  // The value, or the mean or utilization of the instances that count.
  double measured = 0;
  // Above 1 the pool is overloaded.
  double ratio = 0;
};

namespace internal {

constexpr bool IsPerInstance(MetricKind kind) {
  return kind == MetricKind::kUtilization || kind == MetricKind::kAverageValue;
}

// Rounds up, but not over the error of the product that gave `value`: 0.007 x 1000 is 7, not 8.
inline double CeilProduct(double value) {
  const double nearest = std::round(value);
  return std::abs(value - nearest) <= nearest * 1e-15 ? nearest : std::ceil(value);
}

// NaN and negative values count as zero.
inline double Thousandths(double value) { return value > 0 ? CeilProduct(value * 1000) : 0; }

inline bool Tolerated(const Tolerance& tolerance, double ratio) {
  return 1 - tolerance.shrink <= ratio && ratio <= 1 + tolerance.grow;
}

// Sums over a set of instances, in thousandths.
struct SampleSums {
  void Add(int count, double usage_each, double request_each) {
    const auto total = [&](double each) {
      return each * count < 9e18 ? static_cast<std::int64_t>(each * count) : kFull;
    };
    instances = AddCounts(instances, count);
    usage = AddCounts(usage, total(usage_each));
    request = AddCounts(request, total(request_each));
  }

  static constexpr std::int64_t kFull = std::numeric_limits<std::int64_t>::max();
  std::int64_t instances = 0;
  std::int64_t usage = 0;
  std::int64_t request = 0;
};

// The mean in thousandths, or the utilization in whole percents. The divisor must not be zero.
inline double SampleLevel(MetricKind kind, const SampleSums& sums) {
  if (kind == MetricKind::kUtilization && sums.usage > SampleSums::kFull / 100) {
    return std::floor(100 * static_cast<double>(sums.usage) / static_cast<double>(sums.request));
  }
  const std::int64_t level = kind == MetricKind::kUtilization ? 100 * sums.usage / sums.request
                                                              : sums.usage / sums.instances;
  return static_cast<double>(level);
}

// Unset if the footprint leaves no room under the target.
inline std::optional<double> SampleRatio(const TrackingGoal& goal, const SampleSums& sums) {
  double target = Thousandths(goal.target);
  double footprint = Thousandths(goal.footprint);
  double level = SampleLevel(goal.kind, sums);
  if (goal.kind == MetricKind::kUtilization) {
    const double percent = static_cast<double>(sums.request) / 100;
    target /= 10;
    footprint *= static_cast<double>(sums.instances) / percent;
    // Whole percents are too coarse for what is left above a large footprint.
    if (footprint > 0) level = static_cast<double>(sums.usage) / percent;
  }
  if (target <= footprint) return std::nullopt;
  return std::max(level - footprint, 0.0) / (target - footprint);
}

enum class SampleClass : std::uint8_t { kIgnored, kHeldBack, kMissing, kCounted };

inline SampleClass ClassOf(const TrackingGoal& goal, const InstanceSample& sample) {
  using Phase = InstanceSample::Phase;
  if (sample.count <= 0 || sample.phase == Phase::kFailed || sample.phase == Phase::kTerminating) {
    return SampleClass::kIgnored;
  }
  if (sample.phase == Phase::kPending) return SampleClass::kHeldBack;
  if (!sample.usage || !std::isfinite(*sample.usage)) return SampleClass::kMissing;
  const bool young = sample.phase == Phase::kStarting || sample.phase == Phase::kWarming;
  return young && goal.skewed_by_start_up ? SampleClass::kHeldBack : SampleClass::kCounted;
}

// Adds the instances that were not counted, at whatever usage argues against the change.
inline SampleSums AssumeTheRest(const TrackingGoal& goal, std::span<const InstanceSample> samples,
                                SampleSums sums, double ratio) {
  const double target = Thousandths(goal.target);
  for (const InstanceSample& sample : samples) {
    const SampleClass group = ClassOf(goal, sample);
    const double request = Thousandths(sample.request.value_or(0));
    if (ratio > 1 && (group == SampleClass::kMissing || group == SampleClass::kHeldBack)) {
      sums.Add(sample.count, Thousandths(goal.footprint), request);
    } else if (ratio < 1 && group == SampleClass::kMissing) {
      const double full = std::floor(request * std::max(100.0, target / 10) / 100);
      sums.Add(sample.count, goal.kind == MetricKind::kUtilization ? full : target, request);
    }
  }
  return sums;
}

inline std::optional<MetricWish> TrackInstances(const TrackingGoal& goal, const TrackingInput& in) {
  const bool utilization = goal.kind == MetricKind::kUtilization;
  SampleSums counted;
  bool any_missing = false;
  for (const InstanceSample& sample : in.instances) {
    if (utilization && !sample.request) return std::nullopt;
    const SampleClass group = ClassOf(goal, sample);
    any_missing |= group == SampleClass::kMissing;
    if (group != SampleClass::kCounted) continue;
    counted.Add(sample.count, Thousandths(*sample.usage), Thousandths(sample.request.value_or(0)));
  }
  if (counted.instances == 0 || (utilization && counted.request == 0)) return std::nullopt;
  const std::optional<double> first = SampleRatio(goal, counted);
  if (!first) return std::nullopt;

  const SampleSums all = AssumeTheRest(goal, in.instances, counted, *first);
  const double ratio = SampleRatio(goal, all).value_or(1);
  const int needed = CeilToCount(ratio * static_cast<double>(all.instances));
  const int current = in.current_instances;
  const bool assumed = any_missing || all.instances > counted.instances;
  const bool contradicted = (*first < 1 && ratio > 1) || (*first > 1 && ratio < 1) ||
                            (ratio < 1 && needed > current) || (ratio > 1 && needed < current);
  const bool keep = Tolerated(goal.tolerance, ratio) || (assumed && contradicted);
  return MetricWish{.instances = keep ? current : needed,
                    .measured = SampleLevel(goal.kind, counted) / (utilization ? 100 : 1000),
                    .ratio = *first};
}

inline std::optional<MetricWish> TrackPool(const TrackingGoal& goal, const TrackingInput& in) {
  const double footprint = Thousandths(goal.footprint);
  const double target = Thousandths(goal.target) - footprint;
  if (!in.value || !std::isfinite(*in.value) || !(target > 0)) return std::nullopt;

  if (goal.kind == MetricKind::kTotalPerInstance) {
    const int observed = in.observed_instances;
    const double total = std::max(Thousandths(*in.value) - footprint * observed, 0.0);
    const double ratio = total / (target * std::max(observed, 1));
    const bool keep = observed > 0 && Tolerated(goal.tolerance, ratio);
    return MetricWish{keep ? observed : CeilToCount(total / target), *in.value, ratio};
  }

  const double ratio = std::max(Thousandths(*in.value) - footprint, 0.0) / target;
  if (in.current_instances == 0) return MetricWish{CeilToCount(ratio), *in.value, ratio};
  if (Tolerated(goal.tolerance, ratio)) return MetricWish{in.current_instances, *in.value, ratio};
  if (in.instances.empty()) return std::nullopt;
  double serving = 0;
  for (const InstanceSample& sample : in.instances) {
    using Phase = InstanceSample::Phase;
    if (sample.phase == Phase::kReady || sample.phase == Phase::kWarming ||
        sample.phase == Phase::kTerminating) {
      serving += std::max(sample.count, 0);
    }
  }
  return MetricWish{CeilToCount(ratio * serving), *in.value, ratio};
}

}  // namespace internal

// Unset if the metric has failed: there is no usable value, sample or request.
inline std::optional<MetricWish> TrackTarget(const TrackingGoal& goal, TrackingInput input) {
  input.current_instances = std::max(input.current_instances, 0);
  input.observed_instances = std::max(input.observed_instances, 0);
  return internal::IsPerInstance(goal.kind) ? internal::TrackInstances(goal, input)
                                            : internal::TrackPool(goal, input);
}

}  // namespace bellows
