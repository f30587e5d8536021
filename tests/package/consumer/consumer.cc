#include <memory>

#include "bellows/adapters/spdlog_sink.h"
#include "bellows/control/controller.h"
#include "bellows/strategy/backlog.h"

struct Pool : bellows::PoolAccessor {
  absl::Status Observe(bellows::Snapshot& snapshot) override {
    snapshot.requested_instances = size;
    snapshot.load = bellows::Load{.queued = 5};
    return absl::OkStatus();
  }
  absl::Status Resize(int instances, std::string_view /*version*/) override {
    size = instances;
    return absl::OkStatus();
  }

  int size = 0;
};

int main() {
  const auto pool = std::make_shared<Pool>();
  std::shared_ptr<bellows::MetricsSink> sink;
#ifdef WITH_SPDLOG
  sink = bellows::MakeSpdlogSink();
#endif
  const auto controller = bellows::Controller::Create(
      {.name = "etl"}, bellows::Backlog({.backlog_timeout = {}}), pool, sink);
  if (controller.ok()) (*controller)->Tick();
  return pool->size == 1 ? 0 : 1;
}
