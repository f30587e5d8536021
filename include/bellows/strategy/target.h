// Keeps metrics at their targets, like a Kubernetes HorizontalPodAutoscaler or KEDA:
//
//   Target()                                                   // slots 80% in demand
//   Target({.metrics = {{.signal = "cpu", .target = 0.6}}})    // each instance's "cpu" at 60%
//   Target({.metrics = {{.signal = "lag", .kind = MetricKind::kTotalPerInstance, .target = 500}}})
//
// Each metric asks for ceil(instances x measured / target), and the largest wish wins. A metric
// that cannot be read forbids shrinking. The rules are in rules/target_tracking.h and
// rules/scaling_behavior.h. For KEDA's activation, wrap it in ScaleToZero().
// Threads: see strategy.h.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bellows/rules/scaling_behavior.h"
#include "bellows/rules/target_tracking.h"
#include "bellows/strategy/strategy.h"

namespace bellows {

enum class LoadPart : std::uint8_t { kBusyAndQueued, kBusy, kQueued };

struct TargetMetric {
  // kUtilization and kAverageValue read this signal on each instance or, if no instance has it, on
  // the pool, as the mean of the ready ones. The other kinds read it on the pool.
  // Empty: Snapshot::load, whose utilization is a share of the pool's slots.
  std::string signal{};
  MetricKind kind = MetricKind::kUtilization;
  // For kUtilization a share, so 0.8 is 80%; otherwise in the signal's unit.
  double target = 0.8;
  // What is read if there is no signal.
  LoadPart load = LoadPart::kBusyAndQueued;
  // What 100% utilization of a signal is on one instance. With 1, the signal is itself a share.
  double request = 1;
  // If set, this signal gives the request instead. It is read in the same place as `signal`.
  std::string request_signal{};
  // What an instance uses with no work, in the signal's unit. Set it for a JVM's memory, or the
  // pool runs to its maximum or never shrinks.
  double footprint = 0;
  // Distrust samples of booting and warming instances. Unset: only if the signal is "cpu".
  std::optional<bool> skewed_by_start_up{};
};

// What a metric asks for once it keeps failing. Unlike PoolOptions::fallback_instances, this can
// shrink the pool, and the behavior applies to it.
struct MetricFallback {
  enum class Mode : std::uint8_t { kStatic, kCurrent, kCurrentIfHigher, kCurrentIfLower };

  int instances = 1;
  // It applies after more failed rounds in a row than this.
  int failure_threshold = 3;
  Mode mode = Mode::kStatic;
};

struct TargetOptions {
  // Empty: one TargetMetric with its defaults.
  std::vector<TargetMetric> metrics{};
  // Wider changes the size less often, but strays further from the target.
  Tolerance tolerance{};
  // The default is an empty behavior block. For a manifest that has none, set std::nullopt; see
  // TrackingOptions for what that does.
  std::optional<ScalingBehavior> behavior = ScalingBehavior{};
  std::optional<MetricFallback> fallback{};
};

StrategyPtr Target(TargetOptions options = {});

}  // namespace bellows
