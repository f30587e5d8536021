// Where a Controller reports. Override what you need; the defaults do nothing.
//
// Threads: called serially for each pool, with no lock held. A sink that several pools share is
// called from several threads at once.

#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "bellows/control/plan.h"
#include "bellows/model/decision.h"
#include "bellows/model/time.h"

namespace bellows {

struct RoundReport {
  Now now{};
  Decision decision{};
  PoolStatus status{};
  // Real time spent observing, deciding and acting.
  Duration latency{};
  // The round's first failure, in the accessor, the snapshot or the strategy; or that of a sink
  // since the previous report.
  absl::Status error{};
};

class MetricsSink {
 public:
  virtual ~MetricsSink() = default;

  virtual void OnRound(std::string_view /*pool*/, const RoundReport& /*report*/) {}
  // Follows the report of the round in which it happened.
  virtual void OnEvent(std::string_view /*pool*/, const Event& /*event*/) {}
  // The pool's controller has stopped. Nothing follows.
  virtual void OnRemoved(std::string_view /*pool*/) {}
};

// Passes everything to each sink in turn. One that throws does not keep it from the others.
std::shared_ptr<MetricsSink> CombineSinks(std::vector<std::shared_ptr<MetricsSink>> sinks);

}  // namespace bellows
