// How bellows sees and changes the workers. main.cc hands this to a Controller, and calls Tick()
// once an interval; that is all the wiring there is.

#pragma once

#include <string_view>

#include "bellows/control/pool_accessor.h"
#include "dispatcher.h"

namespace job_server {

class WorkerPool final : public bellows::InstancePoolAccessor {
 public:
  explicit WorkerPool(Dispatcher& dispatcher) : dispatcher_(dispatcher) {}

  absl::Status Observe(bellows::Snapshot& snapshot) override {
    snapshot.load = dispatcher_.load();
    for (const auto& [id, worker] : dispatcher_.workers()) {
      // The gate knows whether it is draining, how busy it is and how many jobs it has started.
      snapshot.instances.push_back(worker.gate.Describe({.id = id, .state = worker.state}));
    }
    return absl::OkStatus();
  }

  absl::Status Launch(std::string_view launch_id) override {
    return dispatcher_.StartWorker(launch_id);
  }

  absl::Status SetDraining(std::string_view id, bool draining) override {
    const auto found = dispatcher_.workers().find(id);
    if (found == dispatcher_.workers().end()) return absl::NotFoundError("no such worker");
    bellows::DrainGate& gate = found->second.gate;
    draining ? gate.Close() : gate.Reopen();
    return absl::OkStatus();
  }

  absl::Status Release(std::string_view id) override {
    dispatcher_.StopWorker(id);
    return absl::OkStatus();
  }

 private:
  Dispatcher& dispatcher_;
};

}  // namespace job_server
