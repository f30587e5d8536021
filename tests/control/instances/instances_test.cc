#include "support/rig.h"

namespace bellows::instances_test {

using namespace std::chrono_literals;
using support::Follow;
using support::InstanceRig;
using testing::Call;
using testing::Fault;
using Ids = std::vector<std::string>;

TEST(Instances, ReturningDemandTakesBackADrainBeforeItLaunches) {
  int size = 1;
  InstanceRig rig({}, Follow(size), {.instances = 3});
  rig.pool->Submit(3, 1h);
  rig.Tick();
  size = 4;
  rig.TickAfter(15s);
  EXPECT_EQ(rig.pool->calls(Call::kLaunch), 1);
  EXPECT_EQ(rig.pool->count(InstanceState::kReady), 4);
  rig.TickAfter(15s);
  EXPECT_EQ(rig.events(Event::Kind::kTakenBack), 2);
}

TEST(Instances, BootingGoFirstThenIdleThenLeastBusy) {
  int size = 4;
  InstanceRig rig({}, Follow(size), {.instances = 3, .slots_per_instance = 2, .boot_time = 1h});
  rig.pool->Submit(3, 1h);
  rig.Tick();
  size = 3;
  rig.TickAfter(15s);
  EXPECT_EQ(rig.ids(InstanceState::kReady), (Ids{"i1", "i2", "i3"}));
  EXPECT_EQ(rig.pool->instances().size(), 3U);
  size = 1;
  rig.TickAfter(15s);
  EXPECT_EQ(rig.ids(InstanceState::kReady), Ids{"i1"});
  EXPECT_EQ(rig.ids(InstanceState::kDraining), Ids{"i2"});
}

TEST(Instances, PreferredVictimsSetTheOrderButNotTheCount) {
  const std::vector<std::size_t> preferred = {99, 2, 2, 1};
  InstanceRig rig({}, MakeStrategy([&](const Snapshot& /*pool*/, const Context& /*context*/) {
                    Proposal proposal = Proposal::Size(2);
                    proposal.victims = preferred;
                    return proposal;
                  }),
                  {.instances = 3});
  rig.Tick();
  EXPECT_EQ(rig.ids(InstanceState::kReady), (Ids{"i1", "i2"}));
}

TEST(Instances, UnmanagedOnesCountButAreNeverTouched) {
  InstanceRig rig({}, Fixed(0));
  rig.pool->Add({.id = "guest", .managed = false});
  EXPECT_EQ(rig.Tick().held_by, Guard::kNoVictim);
  rig.pool->Crash("guest");
  rig.RunFor(1min);
  EXPECT_EQ(rig.pool->calls(Call::kSetDraining) + rig.pool->calls(Call::kRelease), 0);
}

TEST(Instances, FloorIsCheckedAgainstTheVictimsOwnSlots) {
  InstanceRig rig({.min_slots = 6}, Fixed(0));
  rig.pool->Add({.id = "big", .slots = 8});
  rig.pool->Add({.id = "small", .slots = 2});
  rig.RunFor(1min);
  EXPECT_EQ(rig.ids(InstanceState::kReady), Ids{"big"});
}

TEST(Instances, JobTakenJustBeforeTheBarIsNotCutOff) {
  for (const InstanceState state : {InstanceState::kReady, InstanceState::kBooting}) {
    InstanceRig rig({}, Fixed(0), {.boot_time = 1s});
    rig.pool->Add({.id = "victim", .state = state});
    // The first snapshot is out of date by the time that the planner has it.
    rig.pool->EditSnapshots([&](Snapshot& /*snapshot*/) {
      if (rig.pool->calls(Call::kObserve) > 1) return;
      rig.pool->Submit(1, 1min);
      rig.pool->Advance(1s);
    });
    rig.Tick();
    EXPECT_EQ(rig.ids(InstanceState::kDraining), Ids{"victim"});
    rig.RunFor(2min);
    EXPECT_TRUE(rig.pool->instances().empty());
    EXPECT_EQ(rig.pool->interrupted_jobs(), 0);
  }
}

TEST(Instances, DrainThatNeverTookEffectIsRepeatedAndNotReleased) {
  InstanceRig rig({}, Fixed(0), {.instances = 1});
  rig.pool->Inject(Call::kSetDraining, Fault::kIgnored);
  rig.RunFor(1min);
  EXPECT_EQ(rig.pool->calls(Call::kRelease), 0);
  rig.Tick();
  EXPECT_TRUE(rig.pool->instances().empty());
}

TEST(Instances, FailedReleaseIsRetriedWithBackoff) {
  InstanceRig rig({.interval = 1s}, Fixed(0), {.instances = 1});
  rig.pool->Inject(Call::kRelease, Fault::kError, 3);
  rig.RunFor(46s);  // Tried at 0, 1 and 16 s.
  EXPECT_EQ(rig.events(Event::Kind::kReleaseFailed), 3);
  rig.Tick();
  EXPECT_TRUE(rig.pool->instances().empty());
}

TEST(Instances, ThoseOnTheirWayOutCountAgainstTheMaximum) {
  InstanceRig rig({.max_instances = 2}, Fixed(2), {.instances = 2});
  rig.pool->Submit(2, 10min);
  rig.Tick();
  ASSERT_TRUE(rig.pool->SetDraining("i1", true).ok());
  EXPECT_EQ(Explain(rig.RunFor(5min).back()), "hold 1: fixed size (wanted 2, held by max)");
  EXPECT_EQ(rig.ids(InstanceState::kDraining), Ids{"i1"}) << "an operator's drain is not undone";
  rig.RunFor(6min);
  EXPECT_EQ(rig.pool->size(), 2);
}

TEST(Instances, LaunchWhoseReplyWasLostIsNotLeaked) {
  InstanceRig rig({}, Fixed(1), {.boot_time = 1min});
  rig.pool->Inject(Call::kLaunch, Fault::kLostReply);
  rig.RunFor(5min);
  EXPECT_EQ(rig.pool->instances().size(), 1U);
  EXPECT_EQ(rig.pool->count(InstanceState::kReady), 1);
}

TEST(Instances, CrashedOneIsReleasedAndReplaced) {
  InstanceRig rig({}, Fixed(2), {.instances = 2});
  rig.Tick();
  rig.pool->Crash("i1");
  rig.RunFor(30s);
  EXPECT_EQ(rig.events(Event::Kind::kLost), 1);
  EXPECT_EQ(rig.pool->instances().size(), 2U);
  EXPECT_EQ(rig.pool->count(InstanceState::kReady), 2);
}

TEST(Instances, OneThatJoinsUnderItsOwnNameIsMatchedByItsLaunchId) {
  InstanceRig rig({}, Fixed(1), {.boot_time = 30s});
  rig.pool->EditSnapshots([](Snapshot& snapshot) {
    for (Instance& instance : snapshot.instances) {
      if (TakesWork(instance.state)) instance.launch_id = std::exchange(instance.id, "host-7");
    }
  });
  rig.RunFor(10min);
  EXPECT_EQ(rig.pool->calls(Call::kLaunch), 1);
  ASSERT_EQ(rig.sink->events().size(), 2U);
  EXPECT_EQ(Explain(rig.sink->events().back()), "instance host-7 is ready after 30s");
}

TEST(Instances, DrainFoundAtStartKeepsItsDeadline) {
  InstanceRig rig({.drain_timeout = 10min}, Fixed(0), {.instances = 1});
  rig.pool->Submit(1, 1h);
  ASSERT_TRUE(rig.pool->SetDraining("i1", true).ok());
  rig.TickAfter(9min);
  EXPECT_EQ(rig.pool->interrupted_jobs(), 0);
  rig.TickAfter(1min);
  EXPECT_EQ(rig.pool->interrupted_jobs(), 1);
}

TEST(Instances, LaunchIdsDifferAcrossRestarts) {
  InstanceRig first({}, Fixed(1));
  InstanceRig second({}, Fixed(1));
  first.Tick();
  second.Tick();
  EXPECT_NE(first.ids(InstanceState::kReady), second.ids(InstanceState::kReady));
}

}  // namespace bellows::instances_test
