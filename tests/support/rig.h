// A controller on a fake pool with a recording sink, for tests that tell a story.

#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bellows/control/controller.h"
#include "bellows/model/explain.h"
#include "bellows/testing/fake_pool.h"
#include "bellows/testing/recording_sink.h"

namespace bellows::support {

template <typename Pool>
struct Rig {
  Rig(PoolOptions options, StrategyPtr strategy, const testing::FakePoolOptions& fake = {})
      : pool(std::make_shared<Pool>(fake)),
        controller(
            Controller::Create(std::move(options), std::move(strategy), pool, sink).value()) {}

  Decision Tick() { return controller->Tick(pool->now()); }
  Decision TickAfter(Duration duration) {
    pool->Advance(duration);
    return Tick();
  }
  std::vector<Decision> RunFor(Duration duration) {
    return testing::RunFor(*controller, *pool, duration);
  }

  RoundReport report() const { return controller->last_report().value(); }
  std::string error() const { return std::string(report().error.message()); }
  int events(Event::Kind kind) const { return static_cast<int>(sink->events(kind).size()); }
  // Of the instances listed in this state.
  std::vector<std::string> ids(InstanceState state) const {
    std::vector<std::string> found;
    for (const Instance& instance : pool->instances()) {
      if (instance.state == state) found.push_back(instance.id);
    }
    return found;
  }

  std::shared_ptr<Pool> pool;
  std::shared_ptr<testing::RecordingSink> sink = std::make_shared<testing::RecordingSink>();
  std::unique_ptr<Controller> controller;
};

using CountRig = Rig<testing::FakePool>;
using InstanceRig = Rig<testing::FakeInstancePool>;

// Proposes whatever `instances` is at the time; blind while it is negative.
inline StrategyPtr Follow(const int& instances) {
  return MakeStrategy([&instances](const Snapshot& /*snapshot*/, const Context& /*context*/) {
    return instances < 0 ? Proposal::Unknown() : Proposal::Size(instances);
  });
}

// Passes if the status has this code, and its message holds this text.
inline ::testing::AssertionResult FailsWith(const absl::Status& status, absl::StatusCode code,
                                            const std::string& text) {
  if (status.code() == code && std::string(status.message()).find(text) != std::string::npos) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "the status is " << status.ToString();
}

}  // namespace bellows::support
