// Feeds one TargetMetric from a snapshot to the rule, and mends the rule's weak points.

#pragma once

#include <vector>

#include "bellows/model/proposal.h"
#include "bellows/strategy/target.h"
#include "strategy/size_history.h"

namespace bellows::internal {

class MetricReader {
 public:
  MetricReader(TargetMetric metric, const Tolerance& tolerance);

  // The size that this metric asks for, or unknown.
  Proposal Read(const Snapshot& snapshot, const Context& context, const SizeHistory& sizes);

  const TargetMetric& metric() const { return metric_; }
  const Tolerance& tolerance() const { return goal_.tolerance; }
  const std::string& signal() const { return metric_.signal; }

  // It cannot see work arrive at a pool without instances.
  bool needs_an_instance() const { return !metric_.signal.empty() && IsPerInstance(metric_.kind); }

 private:
  Proposal FromSnapshot(const Snapshot& snapshot, const Context& context);
  // What a sample of this age would be, had its load been spread over today's ready instances.
  double Respread(double value, Duration age, const Context& context) const;
  Reading<double> ReadUsage(std::span<const Signal> signals, const Context& context) const;
  Proposal FromLoad(const Snapshot& snapshot, const Context& context);
  Proposal FromPoolSignal(const Snapshot& snapshot, const Context& context);
  Proposal FromInstances(const Snapshot& snapshot, const Context& context);
  Reading<double> ReadRequest(std::span<const Signal> signals, const Context& context) const;
  // Both fill samples_. The first returns what was wrong with a sample, if anything.
  Cause SampleListed(const Snapshot& snapshot, const Context& context);
  void SampleAlike(const Context& context, std::optional<double> usage,
                   std::optional<double> request);
  Proposal Wish(const MetricWish& tracked, const Snapshot& snapshot, const Context& context) const;

  TargetMetric metric_;
  TrackingGoal goal_;
  std::vector<InstanceSample> samples_;
  // Set only while Read() takes its second look.
  const SizeHistory* respread_by_ = nullptr;
};

}  // namespace bellows::internal
