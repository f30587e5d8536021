// A Planner wired to the host's pool and sink. Call Tick() from your own loop, or hand the
// controller to a Manager.
//
//   auto controller = Controller::Create({.name = "etl", .max_instances = 40}, Backlog(), pool);
//   if (!controller.ok()) return controller.status();
//   std::cout << (*controller)->Tick() << "\n";
//
// Threads: every method may be called from any thread, and from inside a callback. There,
// another controller's round is waited out as usual, unless it is itself waiting for this one.

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bellows/control/metrics_sink.h"
#include "bellows/control/pool_accessor.h"
#include "bellows/control/pool_options.h"
#include "bellows/model/decision.h"
#include "bellows/model/time.h"
#include "bellows/strategy/strategy.h"

namespace bellows {

class Controller {
 public:
  static absl::StatusOr<std::unique_ptr<Controller>> Create(
      PoolOptions options, StrategyPtr strategy, std::shared_ptr<PoolAccessor> pool,
      std::shared_ptr<MetricsSink> sink = nullptr);
  static absl::StatusOr<std::unique_ptr<Controller>> Create(
      PoolOptions options, StrategyPtr strategy, std::shared_ptr<InstancePoolAccessor> pool,
      std::shared_ptr<MetricsSink> sink = nullptr);

  Controller(const Controller&) = delete;
  Controller& operator=(const Controller&) = delete;
  // Stops it. The sink is not told if no round has run, since it may know another of this name.
  ~Controller();

  // Runs one round, after waiting out any that another thread runs. A failed round is blind, with
  // Reason::kError, and its report has the cause. Once stopped, or inside a callback, it only
  // returns such a hold.
  Decision Tick(Now now);
  // The same at the system's clocks.
  Decision Tick();

  // From the next round on, take back drains and change nothing more. Rounds still observe and
  // report. Independent of PoolOptions::paused.
  void Pause();
  void Resume();

  // Checks new options and, unless null, a new strategy, and applies them in the next round.
  // What is kept is as for Planner::Update(). The name cannot change. On an error nothing does.
  absl::Status Update(PoolOptions options, StrategyPtr strategy = nullptr);

  // Waits out a running round, takes back drains unless keep_drains_on_stop is set, and tells the
  // sink. No callback follows. Inside a callback it returns at once, and all that happens when the
  // round ends.
  void Stop();

  // See Planner. Both wait out a running round, so inside a callback they fail, except for Save()
  // in a call to this controller's own sink.
  absl::StatusOr<std::string> Save();
  absl::Status Restore(std::string_view state);

  const std::string& name() const;
  // As of the last accepted Update().
  PoolOptions options() const;
  Duration interval() const;
  // Unset before the first round has ended.
  std::optional<RoundReport> last_report() const;

 private:
  class Impl;
  explicit Controller(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace bellows
