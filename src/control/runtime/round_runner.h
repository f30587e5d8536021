// Runs a planner's rounds against the host's accessor and sink. One thread at a time.

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "bellows/control/metrics_sink.h"
#include "bellows/control/planner.h"
#include "bellows/control/pool_accessor.h"

namespace bellows::internal {

class RoundRunner {
 public:
  using Pool = std::variant<std::shared_ptr<PoolAccessor>, std::shared_ptr<InstancePoolAccessor>>;

  RoundRunner(Planner planner, Pool pool, std::shared_ptr<MetricsSink> sink);

  // Observes, decides and acts. What a failed round cannot find out, it repeats from `previous`.
  RoundReport Run(Now now, bool paused, const std::optional<RoundReport>& previous);
  // Tells the sink of the round that has just run.
  void Report(const RoundReport& report);
  // Takes back drains, and tells the sink that the pool is gone.
  void Finish();

  // The sink is being called, so the planner is at rest.
  bool in_sink() const { return in_sink_; }
  Planner& planner() { return planner_; }
  const Planner& planner() const { return planner_; }

 private:
  // All that a snapshot and a plan need to keep between rounds. The rest of them lives on the
  // stack, which spares a manager a fifth of its memory.
  struct Storage {
    void Swap(Snapshot& snapshot, Plan& plan);

    std::vector<Signal> signals;
    std::vector<Instance> instances;
    std::string version;
    std::vector<Action> actions;
    std::vector<Event> events;
  };

  absl::Status Observe(bool paused, Snapshot& snapshot);
  absl::Status Perform(const Action& action);
  absl::Status PerformPlan(const Plan& plan);
  void ReportEvents();
  // Runs a call to the sink, if there is one, with the pool's name.
  template <typename Call>
  void Tell(Call call);

  Planner planner_;
  Pool pool_;
  std::shared_ptr<MetricsSink> sink_;
  Storage storage_;
  // A sink cannot be told of its failure until the next report.
  absl::Status sink_error_;
  bool in_sink_ = false;
};

}  // namespace bellows::internal
