// Orders of events that the fault simulation turned up, each in its shortest form.

#include "bellows/control/planner.h"
#include "bellows/strategy/burst.h"
#include "bellows/strategy/combinators.h"
#include "bellows/strategy/target.h"
#include "support/rig.h"

namespace bellows::races_test {

using namespace std::chrono_literals;
using Calls = std::vector<std::string>;

// A planner whose pool and replies are written by hand.
struct Script {
  explicit Script(PoolOptions options) {
    options.launch_id_seed = 0;
    planner = Planner::Create(options, support::Follow(size), PoolKind::kInstances).value();
  }

  Calls Round(Duration at, const absl::Status& reply = absl::OkStatus()) {
    EXPECT_TRUE(planner->Next(pool, {Time(at)}, plan).ok());
    return Answer(reply);
  }

  Calls SecondLook() {
    EXPECT_TRUE(planner->ReleaseDrained(pool, plan).ok());
    return Answer(absl::OkStatus());
  }

  Calls Answer(const absl::Status& reply) {
    Calls calls;
    for (const Action& action : plan.actions) {
      calls.push_back(std::string(Name(action.kind)) + " " + action.id);
      planner->Confirm(action, reply);
    }
    return calls;
  }

  int size = 0;
  Snapshot pool;
  Plan plan;
  std::optional<Planner> planner;
};

const absl::Status kDown = absl::UnavailableError("down");

TEST(Races, LaunchThatTurnsUpAfterItWasNotFoundIsBarredBeforeItIsReleased) {
  const std::string id = "000001-00000000";
  Script script({});
  script.size = 1;
  EXPECT_EQ(script.Round(0s, kDown), Calls{"launch " + id});
  script.size = 0;
  EXPECT_EQ(script.Round(15s, absl::NotFoundError("")), Calls{"drain " + id});
  script.pool.instances = {{.id = id, .state = InstanceState::kBooting}};
  EXPECT_EQ(script.Round(75s), Calls{"drain " + id});
  EXPECT_EQ(script.Round(135s), Calls{"release " + id});
}

TEST(Races, BarOnABootingInstanceHasItsTimeFromTheCallThatWorked) {
  Script script({});
  script.pool.instances = {{.id = "a", .state = InstanceState::kBooting}};
  EXPECT_EQ(script.Round(0s, kDown), Calls{"drain a"});
  EXPECT_EQ(script.Round(60s), Calls{"drain a"});
  EXPECT_EQ(script.SecondLook(), Calls{});
  EXPECT_EQ(script.Round(120s), Calls{"release a"});
}

TEST(Races, DrainThatGrowthCountsOnIsNotReleasedAsItComesIntoForce) {
  Script script({});
  script.pool.instances = {{.id = "a"}};
  EXPECT_EQ(script.Round(0s, kDown), Calls{"drain a"});
  script.size = 1;
  EXPECT_EQ(script.Round(15s), Calls{"drain a"});
  script.pool.instances[0].state = InstanceState::kDraining;
  EXPECT_EQ(script.SecondLook(), Calls{});
  EXPECT_EQ(script.Round(30s), Calls{"take_back a"});
}

TEST(Races, TakingBackDoesNotPassTheMaximumInSlots) {
  Script script({.max_slots = 4});
  script.size = 2;
  script.pool.instances = {
      {.id = "big", .state = InstanceState::kDraining, .slots = 8, .busy_slots = 8},
      {.id = "small", .state = InstanceState::kDraining, .slots = 2, .busy_slots = 1}};
  EXPECT_EQ(script.Round(0s), Calls{"take_back small"});
  EXPECT_EQ(script.plan.decision.target_instances, 1);
}

TEST(Races, ShrinkingToTheMaximumInSlotsStopsOnceItIsMet) {
  Script script({.min_instances = 2, .max_slots = 8});
  script.size = 5;
  script.pool.instances = {{.id = "a", .slots = 8}, {"b"}, {"c"}, {"d"}, {"e"}};
  EXPECT_EQ(script.Round(0s), Calls{"drain a"});
  EXPECT_EQ(script.plan.decision.target_instances, 4);
}

TEST(Races, MaximumOverrulesTheMinimumInSlotsForBothKinds) {
  const PoolOptions options = {.max_instances = 2, .min_slots = 4};
  support::InstanceRig named(options, Fixed(4), {.instances = 4});
  support::CountRig counted(options, Fixed(4), {.instances = 4});
  EXPECT_EQ(named.Tick().target_instances, 2);
  EXPECT_EQ(counted.Tick().target_instances, 2);
}

TEST(Races, TakeBackStaysInDoubtWhenTheInstanceJoinsUnderAnotherId) {
  Script script({});
  script.size = 1;
  script.pool.instances = {{.id = "launch", .state = InstanceState::kDraining}};
  EXPECT_EQ(script.Round(0s, kDown), Calls{"take_back launch"});
  script.size = 0;
  script.pool.instances = {
      {.id = "host", .state = InstanceState::kDraining, .launch_id = "launch"}};
  EXPECT_EQ(script.Round(15s), Calls{"drain host"});
  EXPECT_EQ(script.SecondLook(), Calls{"release host"});
}

TEST(Races, RepeatedReleaseKeepsToALongerDeadlineThoughTheClockJumps) {
  Script script({.drain_timeout = 1min});
  script.pool.instances = {
      {.id = "a", .state = InstanceState::kDraining, .busy_slots = 1, .draining_for = 1min}};
  EXPECT_EQ(script.Round(0s, kDown), Calls{"release a"});
  ASSERT_TRUE(script.planner->Update({.drain_timeout = 10min}).ok());
  script.pool.instances[0].draining_for = 2min;
  EXPECT_EQ(script.Round(1h), Calls{});
}

TEST(Races, LaunchAmongSmallInstancesIsNotTakenForSurplus) {
  for (StrategyPtr (*make)() :
       {+[] { return Burst(); }, +[] { return Target(); }, +[] { return Spare(Fixed(0)); }}) {
    support::InstanceRig rig({.slots_per_instance = 4}, make(),
                             {.slots_per_instance = 4, .boot_time = 30s});
    rig.pool->Add({.id = "a", .slots = 1, .managed = false});
    rig.pool->Add({.id = "b", .slots = 1, .managed = false});
    rig.pool->Submit(2, 2h);
    rig.RunFor(20min);
    EXPECT_EQ(rig.pool->calls(testing::Call::kLaunch), 1);
    EXPECT_EQ(rig.pool->size(), 3);
  }
}

}  // namespace bellows::races_test
