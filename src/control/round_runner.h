// Runs a planner's rounds against the host's accessor and sink. One thread at a time.

#pragma once

#include <memory>
#include <variant>

#include "bellows/control/metrics_sink.h"
#include "bellows/control/planner.h"
#include "bellows/control/pool_accessor.h"

namespace bellows::internal {

class RoundRunner {
 public:
  using Pool = std::variant<std::shared_ptr<PoolAccessor>, std::shared_ptr<InstancePoolAccessor>>;

  RoundRunner(Planner planner, Pool pool, std::shared_ptr<MetricsSink> sink);

  // Observes, decides and acts.
  RoundReport Run(Now now, bool paused);
  // Tells the sink of the round that has just run.
  void Report(const RoundReport& report);
  // Takes back drains, and tells the sink that the pool is gone.
  void Finish();

  Planner& planner() { return planner_; }
  const Planner& planner() const { return planner_; }

 private:
  absl::Status Observe(bool paused);
  absl::Status Perform(const Action& action);
  absl::Status PerformPlan();
  void ReportEvents();

  Planner planner_;
  Pool pool_;
  std::shared_ptr<MetricsSink> sink_;
  Snapshot snapshot_;
  Plan plan_;
  // A sink cannot be told of its failure until the next report.
  absl::Status sink_error_;
};

}  // namespace bellows::internal
