// Hosts, rivals and strategies that behave otherwise than a controller expects.

#include <stdexcept>

#include "hazards/every_setting.h"

namespace bellows::hazards {
namespace {

using ::testing::IsEmpty;

// Each snapshot has the size and version of the one before.
void ShowSizesLate(CountRig& rig) {
  rig.pool->EditSnapshots([before = std::optional<Snapshot>()](Snapshot& snapshot) mutable {
    const Snapshot shown = std::exchange(before, snapshot).value_or(snapshot);
    snapshot.requested_instances = shown.requested_instances;
    snapshot.version = shown.version;
  });
}

TEST(OtherPeople, AResizeThatShowsLateIsSentOnceAndIsNoRival) {
  WithEachStrategy([](const MakeOne& make) {
    CountRig rig({}, make(), {.instances = 2});
    ShowSizesLate(rig);
    int steps = 0;
    for (int round = 0; round < 240; ++round) {
      rig.pool->SetDemand(round % 120 < 60 ? 20 : 2);
      const int before = rig.pool->size();
      rig.TickAfter(15s);
      if (rig.pool->size() != before) ++steps;
    }
    EXPECT_GE(steps, 4);
    EXPECT_EQ(rig.pool->calls(Call::kResize), steps);
    EXPECT_THAT(rig.sink->events(), IsEmpty());
  });
}

TEST(OtherPeople, AResizeThatNeverShowsIsAFailure) {
  CountRig rig({}, Fixed(5), {.instances = 2});
  rig.pool->Inject(Call::kResize, testing::Fault::kIgnored, 1000);
  rig.RunFor(30min);
  EXPECT_GT(rig.report().status.launch_failures, 8);
  EXPECT_THAT(rig.sink->events(), IsEmpty());
}

TEST(OtherPeople, ARivalThatUndoesEachResizeAtOnceIsStillFound) {
  CountRig rig({}, Fixed(5), {.instances = 2});
  for (int round = 0; round < 20; ++round) {
    rig.TickAfter(15s);
    ASSERT_TRUE(rig.pool->Resize(2, "").ok());
  }
  EXPECT_TRUE(rig.report().status.rival_controller);
}

TEST(OtherPeople, AHostWhoseReadsNeverLagFindsSuchARivalInThreeRounds) {
  CountRig rig({}, Fixed(5), {.instances = 2});
  rig.pool->EditSnapshots([](Snapshot& snapshot) { snapshot.shows_every_resize = true; });
  rig.TickAfter(15s);
  for (int undone = 1; undone <= 3; ++undone) {
    ASSERT_TRUE(rig.pool->Resize(2, "").ok());
    rig.TickAfter(15s);
    EXPECT_EQ(rig.pool->size(), 5);
    EXPECT_EQ(rig.report().status.rival_controller, undone == 3);
  }
}

TEST(OtherPeople, ARoundWhoseStrategyThrowsIsBlind) {
  OnEachPool([]<typename Rig>() {
    Rig rig({.min_instances = 3, .fallback_instances = 5},
            MakeStrategy([](const Snapshot& /*snapshot*/, const Context& /*context*/) -> Proposal {
              throw std::runtime_error("out of order");
            }));
    for (const int size : {3, 3, 5, 5}) {
      EXPECT_TRUE(rig.TickAfter(15s).blind);
      EXPECT_EQ(rig.pool->size(), size);
      EXPECT_THAT(rig.error(), ::testing::HasSubstr("out of order"));
    }
  });
}

TEST(OtherPeople, ADryRunBesideTheRealControllerRaisesNoAlarm) {
  InEverySetting([]<typename Rig>(const MakeOne& make) {
    Rig dry({.dry_run = true}, make(), {.boot_time = 1min});
    int wanted = 0;
    const auto real = Controller::Create({}, support::Follow(wanted), dry.pool).value();
    for (int round = 0; round < 240; ++round) {
      wanted = round * 7 / 5 % 11;
      dry.pool->SetDemand(round % 9);
      real->Tick(dry.pool->now());
      dry.TickAfter(15s);
      ASSERT_EQ(dry.report().status.launch_failures, 0);
    }
    for (const Event& event : dry.sink->events()) {
      EXPECT_THAT(event.kind, ::testing::AnyOf(Kind::kReady, Kind::kReleased)) << Explain(event);
    }
  });
}

// How long it takes the pool to reach `size`, with a round each `step`.
Duration TimeToReach(int size, CountRig rig, Duration step) {
  for (; rig.Tick().target_instances < size && rig.pool->now().steady < Time(1h);)
    rig.pool->Advance(step);
  return rig.pool->now().steady.time_since_epoch();
}

TEST(OtherPeople, ExtraRoundsHastenNothing) {
  const auto blind = [] { return Target({.metrics = {{.signal = "absent"}}}); };
  const auto with_fallback = [] {
    return Target({.metrics = {{.signal = "absent"}}, .fallback = MetricFallback{.instances = 4}});
  };
  for (const Duration step : {15s, 1s}) {
    EXPECT_EQ(TimeToReach(5, CountRig({.fallback_instances = 5}, blind(), {.instances = 1}), step),
              30s);
    EXPECT_EQ(TimeToReach(4, CountRig({}, with_fallback(), {.instances = 1}), step), 45s);
  }
}

TEST(OtherPeople, AFailedObservationRepeatsTheSizeThatWasLastSeen) {
  CountRig rig({}, Fixed(9), {.instances = 2});
  rig.pool->Inject(Call::kResize, testing::Fault::kError);
  rig.Tick();
  rig.pool->Inject(Call::kObserve, testing::Fault::kError);
  EXPECT_EQ(rig.TickAfter(15s).current_instances, 2);
}

TEST(OtherPeople, ASinkMaySaveItsOwnPool) {
  struct Saver final : MetricsSink {
    void OnRound(std::string_view /*pool*/, const RoundReport& /*report*/) override {
      state = controller->Save();
    }
    Controller* controller = nullptr;
    absl::StatusOr<std::string> state;
  };
  const auto saver = std::make_shared<Saver>();
  const auto pool = std::make_shared<testing::FakeInstancePool>();
  const auto controller = Controller::Create({}, Fixed(2), pool, saver).value();
  saver->controller = controller.get();
  controller->Tick(pool->now());
  EXPECT_EQ(saver->state.value(), controller->Save().value());
}

}  // namespace
}  // namespace bellows::hazards
