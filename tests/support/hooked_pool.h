// A pool that runs a test's code inside its callbacks.

#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <utility>

#include "bellows/control/controller.h"

namespace bellows::support {

struct Hooks {
  std::function<void()> on_observe = [] {};
  std::function<void(const RoundReport&)> on_round = [](const RoundReport& /*report*/) {};
  std::function<void()> on_removed = [] {};
  std::function<void()> on_destroyed = [] {};
};

// Its own sink. Its size is not atomic, so overlapping callbacks are a data race.
class HookedPool final : public PoolAccessor, public MetricsSink {
 public:
  explicit HookedPool(Hooks hooks) : hooks_(std::move(hooks)) {}
  ~HookedPool() override { hooks_.on_destroyed(); }

  absl::Status Observe(Snapshot& snapshot) override {
    hooks_.on_observe();
    snapshot.requested_instances = size_;
    return absl::OkStatus();
  }
  absl::Status Resize(int instances, std::string_view /*version*/) override {
    size_ = instances;
    return absl::OkStatus();
  }
  void OnRound(std::string_view /*pool*/, const RoundReport& report) override {
    hooks_.on_round(report);
  }
  void OnRemoved(std::string_view /*pool*/) override { hooks_.on_removed(); }

 private:
  Hooks hooks_;
  int size_ = 0;
};

// The controller is the pool's only owner, and keeps it at one instance.
inline std::unique_ptr<Controller> Hooked(PoolOptions options, Hooks hooks = {}) {
  const auto pool = std::make_shared<HookedPool>(std::move(hooks));
  return Controller::Create(std::move(options), Fixed(1), pool, pool).value();
}

}  // namespace bellows::support
