#include "bellows/control/planner.h"

#include "bellows/strategy/backlog.h"
#include "support/rig.h"

namespace bellows::planner_test {

using namespace std::chrono_literals;
using support::FailsWith;
using support::Follow;
constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;

TEST(Planner, BadOptionsNameTheFieldTheValueAndWhatIsAllowed) {
  EXPECT_EQ(
      Planner::Create({.min_instances = 5, .max_instances = 2, .interval = 0s}, Fixed(1)).status(),
      absl::InvalidArgumentError("pool: max_instances is 2, but must be from 5 to 1000000; "
                                 "interval is 0s, but must be above 0s"));
  EXPECT_TRUE(FailsWith(Planner::Create({.name = ""}, Fixed(1)).status(), kInvalid, "name is 0"));
  EXPECT_TRUE(FailsWith(Planner::Create({}, nullptr).status(), kInvalid, "strategy is null"));
  EXPECT_TRUE(FailsWith(Planner::Create({}, Fixed(-1)).status(), kInvalid, "instances is -1"));
}

TEST(Planner, InconsistentSnapshotIsRefusedAndChangesNothing) {
  const std::vector<std::pair<Snapshot, std::string>> cases = {
      {{.requested_instances = -1}, "requested_instances is -1"},
      {{.load = Load{.queued = -3}}, "load.queued is -3"},
      {{.instances = {{.id = "a"}, {.id = "a"}}}, "duplicate id \"a\""},
      {{.instances = {{.id = "b", .busy_slots = -1}}}, "(\"b\"): busy_slots is -1"},
      {{.instances = {{.id = "b", .slots = 0}}}, "slots is 0"},
      {{.instances = {Instance{}}}, "id is empty"}};
  for (const PoolKind kind : {PoolKind::kCount, PoolKind::kInstances}) {
    Planner planner = Planner::Create({}, Backlog(), kind).value();
    Plan plan;
    const Snapshot good = {.requested_instances = 1, .load = Load{}, .instances = {{.id = "a"}}};
    ASSERT_TRUE(planner.Next(good, {}, plan).ok());
    const std::string before = planner.Save().value();
    for (const auto& [snapshot, cause] : cases) {
      EXPECT_TRUE(FailsWith(planner.Next(snapshot, {Time(1h)}, plan), kInvalid, cause));
      EXPECT_TRUE(plan.actions.empty());
      EXPECT_EQ(Explain(plan.decision), "hold 1: the snapshot is inconsistent");
    }
    EXPECT_EQ(planner.Save().value(), before);
  }
}

TEST(Planner, UnconfirmedLaunchCountsAsPending) {
  Planner planner = Planner::Create({}, Fixed(2), PoolKind::kInstances).value();
  Plan plan;
  ASSERT_TRUE(planner.Next({}, {}, plan).ok());
  const std::vector<Action> launches = plan.actions;
  ASSERT_EQ(launches.size(), 2U);
  ASSERT_TRUE(planner.Next({}, {Time(15s)}, plan).ok());
  EXPECT_TRUE(plan.actions.empty());
  EXPECT_EQ(plan.status.booting_instances, 2);

  planner.Confirm(launches[0], absl::UnavailableError("no room"));
  planner.Confirm(launches[0], absl::OkStatus());  // A second word on it means nothing.
  ASSERT_TRUE(planner.Next({}, {Time(30s)}, plan).ok());
  EXPECT_EQ(plan.status.booting_instances, 1);
}

TEST(Planner, UnconfirmedResizeIsNotRepeatedUntilItTimesOut) {
  Planner planner = Planner::Create({.backoff = {.step = 0s}}, Fixed(5)).value();
  Plan plan;
  ASSERT_TRUE(planner.Next({.version = "v1"}, {}, plan).ok());
  ASSERT_EQ(plan.actions.size(), 1U);
  EXPECT_EQ(plan.actions[0].version, "v1");
  ASSERT_TRUE(planner.Next({}, {Time(59s)}, plan).ok());
  EXPECT_EQ(plan.decision.held_by, Guard::kPendingAction);
  EXPECT_TRUE(plan.actions.empty());
  ASSERT_TRUE(planner.Next({}, {Time(60s)}, plan).ok());
  EXPECT_EQ(plan.actions.size(), 1U);
}

TEST(Planner, OutsideResizeIsAdoptedAndReported) {
  Planner planner = Planner::Create({}, Backlog()).value();
  Plan plan;
  ASSERT_TRUE(planner.Next({.requested_instances = 2, .load = Load{}}, {}, plan).ok());
  ASSERT_TRUE(planner.Next({.requested_instances = 7, .load = Load{}}, {Time(15s)}, plan).ok());
  EXPECT_EQ(plan.decision.target_instances, 7);
  ASSERT_EQ(plan.events.size(), 1U);
  EXPECT_EQ(Explain(plan.events[0]), "someone else set the size to 7");
}

TEST(Planner, InstanceWhoseTakeBackIsUnderWayIsNotReleased) {
  int size = 0;
  Planner planner = Planner::Create({}, Follow(size), PoolKind::kInstances).value();
  Plan plan;
  Snapshot pool = {.instances = {{.id = "a", .state = InstanceState::kDraining, .busy_slots = 1}}};
  size = 1;
  ASSERT_TRUE(planner.Next(pool, {}, plan).ok());
  ASSERT_EQ(plan.actions.size(), 1U);
  EXPECT_EQ(plan.actions[0].kind, Action::Kind::kTakeBack);
  planner.Confirm(plan.actions[0], absl::DeadlineExceededError("it may still take effect"));

  size = 0;
  pool.instances[0].busy_slots = 0;
  ASSERT_TRUE(planner.Next(pool, {Time(15s)}, plan).ok());
  ASSERT_EQ(plan.actions.size(), 1U);
  EXPECT_EQ(plan.actions[0].kind, Action::Kind::kDrain);
}

}  // namespace bellows::planner_test
