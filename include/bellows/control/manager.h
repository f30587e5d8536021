// Runs many controllers, each on its own interval, on its own threads or from the host's loop.
//
//   Manager manager;
//   absl::Status status = manager.Add(Controller::Create(options, Backlog(), pool));
//   if (status.ok()) status = manager.Start();
//
// A pool's rounds start at some point of its first interval, chosen so that pools do not all fire
// at once. Rounds that were missed are skipped, not piled up.
// Threads: every method may be called from any thread. See Remove() and Stop() about callbacks.
// A child forked after Start() lacks its threads: it must call no method, nor the destructor, and
// so must end in exec() or _exit().

#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bellows/control/controller.h"
#include "bellows/model/time.h"

namespace bellows {

struct ManagerOptions {
  // One thread runs rounds. While they are overdue, as when an accessor hangs, another is added
  // every 10 ms, up to this many. So all but one of this many pools may hang without harm.
  int max_threads = 64;
};

class Manager {
 public:
  Manager();
  Manager(const Manager&) = delete;
  Manager& operator=(const Manager&) = delete;
  // Stops it. Not from inside a callback.
  ~Manager();

  // Refuses a name that it already has. A refused controller is left untouched with the caller.
  absl::Status Add(std::unique_ptr<Controller>&& controller);
  // The same for what Controller::Create() returns, whose error is passed on.
  template <std::same_as<absl::StatusOr<std::unique_ptr<Controller>>> Created>
  absl::Status Add(Created controller) {
    return controller.ok() ? Add(*std::move(controller)) : controller.status();
  }

  // Controller::Update() on the pool of that name, and then Wake().
  absl::Status Update(PoolOptions options, StrategyPtr strategy = nullptr);

  // Runs one extra round as soon as possible, such as when work arrives at an empty pool.
  absl::Status Wake(std::string_view name);

  // Waits out a running round, then stops and drops the controller, so that no callback follows.
  // Inside a callback of any of this manager's pools, where waiting could deadlock, it does what
  // RemoveLater() does.
  absl::Status Remove(std::string_view name);
  // Returns at once, and no further round starts. The pool's name is taken until it has stopped.
  absl::Status RemoveLater(std::string_view name);

  // To pause a pool, save it or read its last report. Null if there is none of that name.
  std::shared_ptr<Controller> Find(std::string_view name) const;
  // Sorted.
  std::vector<std::string> names() const;

  // Runs rounds on threads of its own from now on.
  absl::Status Start(const ManagerOptions& options = {});

  // Or call these two from your own loop, with times that never go back. There, one pool that
  // hangs holds up the others unless a second thread calls RunDue() too.
  // When RunDue() next has work, which may be in the past. Unset if there are no pools.
  std::optional<Time> NextDue() const;
  // Returns how many rounds it ran.
  int RunDue(Now now);

  // Waits out running rounds, then stops and drops every pool. No callback follows. Inside a
  // callback it only keeps further rounds from starting, and the next Stop() does the rest.
  void Stop();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace bellows
