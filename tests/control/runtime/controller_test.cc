#include "bellows/control/controller.h"

#include <stdexcept>

#include "bellows/strategy/backlog.h"
#include "support/rig.h"

namespace bellows::controller_test {

using namespace std::chrono_literals;
using support::CountRig;
using support::FailsWith;
using support::InstanceRig;
using testing::Call;
using testing::Fault;

struct ThrowingSink : MetricsSink {
  void OnRound(std::string_view /*pool*/, const RoundReport& /*report*/) override {
    throw std::runtime_error("disk full");
  }
};

// Two busy instances, both draining.
InstanceRig DrainingRig() {
  InstanceRig rig({}, Fixed(0), {.instances = 2});
  rig.pool->Submit(2, 1h);
  rig.Tick();
  EXPECT_EQ(rig.pool->count(InstanceState::kDraining), 2);
  return rig;
}

TEST(Controller, RefusesANullPool) {
  EXPECT_TRUE(FailsWith(Controller::Create({}, Fixed(1), std::shared_ptr<PoolAccessor>()).status(),
                        absl::StatusCode::kInvalidArgument, "pool is null"));
}

TEST(Controller, FailingOrThrowingAccessorCostsOneRound) {
  for (const Fault fault : {Fault::kError, Fault::kThrow}) {
    CountRig rig({}, Fixed(3));
    rig.pool->Inject(Call::kObserve, fault);
    rig.pool->Inject(Call::kResize, fault);
    EXPECT_EQ(rig.Tick().cause.reason, Reason::kError);
    EXPECT_THAT(rig.error(), ::testing::ContainsRegex("Observe.. failed: .*injected"));
    rig.TickAfter(15s);
    EXPECT_THAT(rig.error(), ::testing::StartsWith("resize to 3 failed: "));
    rig.TickAfter(15s);
    EXPECT_EQ(rig.error(), "");
    EXPECT_EQ(rig.pool->size(), 3);
  }
}

TEST(Controller, FailedLaunchDoesNotStopTheRestOfTheBatch) {
  InstanceRig rig({}, Fixed(3));
  rig.pool->Inject(Call::kLaunch, Fault::kThrow);
  rig.Tick();
  EXPECT_EQ(rig.pool->size(), 2);
}

TEST(Controller, ThrowingStrategyCostsOneRound) {
  int rounds = 0;
  CountRig rig({}, MakeStrategy([&](const Snapshot& /*pool*/, const Context& /*context*/) {
                 if (++rounds == 1) throw 42;
                 return Proposal::Size(3);
               }));
  EXPECT_EQ(Explain(rig.Tick()), "hold 0: the strategy failed (held by data health)");
  EXPECT_THAT(rig.error(), ::testing::HasSubstr("threw"));
  EXPECT_EQ(rig.TickAfter(15s).target_instances, 3);
}

TEST(Controller, ThrowingSinkIsReportedAndSparesTheOthers) {
  const auto pool = std::make_shared<testing::FakePool>();
  const auto sink = std::make_shared<testing::RecordingSink>();
  const auto sinks = CombineSinks({std::make_shared<ThrowingSink>(), nullptr, sink});
  const auto controller = Controller::Create({}, Fixed(3), pool, sinks).value();
  testing::RunFor(*controller, *pool, 30s);
  EXPECT_EQ(pool->size(), 3);
  ASSERT_EQ(sink->reports().size(), 2U);
  EXPECT_EQ(sink->reports()[1].error.message(), "the sink failed: it threw: disk full");
}

TEST(Controller, PauseTakesBackDrainsUntilResumed) {
  InstanceRig rig = DrainingRig();
  rig.controller->Pause();
  EXPECT_EQ(rig.RunFor(5min).back().held_by, Guard::kPause);
  EXPECT_EQ(rig.pool->count(InstanceState::kReady), 2);
  rig.controller->Resume();
  EXPECT_TRUE(rig.Tick().shrinks());
}

TEST(Controller, StopTakesBackDrainsAndNothingFollows) {
  InstanceRig rig = DrainingRig();
  rig.controller->Stop();
  EXPECT_EQ(rig.pool->count(InstanceState::kReady), 2);
  const int observed = rig.pool->calls(Call::kObserve);
  EXPECT_EQ(Explain(rig.Tick().cause), "the controller has stopped");
  rig.controller.reset();
  EXPECT_EQ(rig.pool->calls(Call::kObserve), observed);
  EXPECT_EQ(rig.sink->removed_pools(), std::vector<std::string>{"default"});
}

TEST(Controller, UpdateKeepsBootsAndDrains) {
  InstanceRig draining = DrainingRig();
  ASSERT_TRUE(draining.controller->Update({}, Fixed(1)).ok());
  draining.TickAfter(15s);
  EXPECT_EQ(draining.pool->calls(Call::kLaunch), 0);
  EXPECT_EQ(draining.pool->count(InstanceState::kDraining), 1);

  InstanceRig booting({}, Fixed(2));
  booting.pool->Inject(Call::kLaunch, Fault::kIgnored, 2);
  booting.Tick();
  ASSERT_TRUE(booting.controller->Update({.max_instances = 9}, Fixed(2)).ok());
  EXPECT_TRUE(booting.TickAfter(15s).holds());
  EXPECT_EQ(booting.controller->options().max_instances, 9);
}

TEST(Controller, LoweredMaximumShrinksABusyPool) {
  InstanceRig rig({}, Backlog(), {.instances = 6});
  rig.pool->SetDemand(50);
  ASSERT_TRUE(rig.controller->Update({.max_instances = 2}).ok());
  rig.RunFor(1min);
  EXPECT_EQ(rig.pool->instances().size(), 2U);
  EXPECT_EQ(rig.pool->interrupted_jobs(), 0);
}

TEST(Controller, BadUpdateLeavesTheOldOneRunning) {
  CountRig rig({}, Fixed(3));
  constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;
  EXPECT_TRUE(FailsWith(rig.controller->Update({.min_instances = -1}, Fixed(9)), kInvalid, "-1"));
  EXPECT_TRUE(FailsWith(rig.controller->Update({.min_instances = 7}, Fixed(-1)), kInvalid, "-1"));
  EXPECT_TRUE(FailsWith(rig.controller->Update({.name = "other"}), kInvalid, "cannot change"));
  EXPECT_EQ(rig.Tick().target_instances, 3);
}

TEST(Controller, CanBeCalledFromItsOwnCallback) {
  CountRig rig({}, Fixed(3));
  rig.pool->EditSnapshots([&](Snapshot& /*snapshot*/) {
    EXPECT_EQ(Explain(rig.Tick().cause), "a round is already running");
    EXPECT_FALSE(rig.controller->Save().ok());
    EXPECT_TRUE(rig.controller->Update({}).ok());
    rig.controller->Stop();
    EXPECT_TRUE(rig.sink->removed_pools().empty());
  });
  EXPECT_TRUE(rig.Tick().grows());
  EXPECT_EQ(rig.sink->removed_pools().size(), 1U);
}

}  // namespace bellows::controller_test
