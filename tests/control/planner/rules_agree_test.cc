// The planner keeps launches, idle times and the floor in its own records, and the public rules do
// the same for hosts without a planner. Both run here on the same random histories.

#include <gmock/gmock.h>

#include <map>
#include <random>
#include <set>

#include "bellows/control/planner.h"
#include "bellows/rules/boot_ledger.h"
#include "bellows/rules/floor_keeper.h"
#include "bellows/rules/idle.h"
#include "bellows/rules/scale_down.h"
#include "bellows/strategy/backlog.h"

namespace bellows::rules_agree_test {

using namespace std::chrono_literals;

class RulesAgree : public ::testing::TestWithParam<unsigned> {
 protected:
  int Below(unsigned bound) { return static_cast<int>(random() % bound); }

  void Start(const PoolOptions& options, StrategyPtr strategy) {
    planner = Planner::Create(options, std::move(strategy), PoolKind::kInstances).value();
  }

  // Returns the ids of the actions of one kind, which end with `reply`. All others succeed.
  std::vector<std::string> Round(Duration step, Action::Kind kind, const absl::Status& reply = {}) {
    now += step;
    EXPECT_TRUE(planner->Next(pool, {now}, plan).ok());
    std::vector<std::string> ids;
    for (const Action& action : plan.actions) {
      if (action.kind == kind) ids.push_back(action.id);
      planner->Confirm(action, action.kind == kind ? reply : absl::OkStatus());
    }
    return ids;
  }

  // Instances come and go, and work in spells or between two rounds.
  void Stir() {
    if (Below(4) == 0)
      pool.instances.push_back({.id = std::to_string(random()), .slots = 1 + Below(3)});
    std::erase_if(pool.instances, [&](const Instance& /*each*/) { return Below(60) == 0; });
    pool.load = Load{};
    for (Instance& instance : pool.instances) {
      if (Below(instance.busy_slots > 0 ? 2 : 15) == 0) instance.busy_slots ^= 1;
      if (Below(20) == 0) ++instance.jobs_started;
      pool.load->busy_slots += instance.busy_slots;
    }
  }

  // The one difference: the planner takes a job that it saw to have run until the next round.
  std::span<const InstanceStatus> Track() {
    std::vector<Instance> instances = pool.instances;
    for (Instance& instance : instances) {
      instance.jobs_started += busy_rounds[instance.id];
      busy_rounds[instance.id] += instance.busy_slots;
    }
    return tracker.Observe(instances, now);
  }

  std::mt19937 random{GetParam()};
  std::optional<Planner> planner;
  Snapshot pool;
  Plan plan;
  Time now{};
  IdleTracker tracker;
  std::map<std::string, int> busy_rounds;
};

TEST_P(RulesAgree, OnIdleTimes) {
  std::vector<InstanceStatus> planned;
  Start({}, MakeStrategy([&](const Snapshot& /*pool*/, const Context& context) {
          planned.assign(context.instances.begin(), context.instances.end());
          return Proposal::Abstain();
        }));
  for (int round = 0; round < 300; ++round) {
    Stir();
    Round(1s + 1s * Below(30), Action::Kind::kDrain);
    const std::span<const InstanceStatus> tracked = Track();
    ASSERT_EQ(planned.size(), tracked.size());
    for (std::size_t i = 0; i < planned.size(); ++i) {
      ASSERT_EQ(planned[i].idle_for, tracked[i].idle_for) << "round " << round;
      ASSERT_EQ(planned[i].slots, tracked[i].slots);
    }
  }
}

TEST_P(RulesAgree, OnVictimsAndTheirCooldown) {
  ScaleDownOptions options = {.idle_timeout = 20s * Below(5),
                              .cooldown = 20s * Below(5),
                              .max_shrink_instances = 1 + Below(3)};
  Start({}, Backlog({.idle_timeout = options.idle_timeout,
                     .cooldown = options.cooldown,
                     .max_shrink_instances = options.max_shrink_instances}));
  ScaleDownState state;
  int drains = 0;
  for (int round = 0; round < 300; ++round) {
    // After a step down, the pool has to show it before anything else happens.
    if (plan.decision.holds()) Stir();
    const std::vector<std::string> drained = Round(1s + 1s * Below(30), Action::Kind::kDrain);
    options.min_slots = pool.load->busy_slots;
    std::vector<std::size_t> victims;
    state = ChooseVictims(options, state, {pool.instances, Track()}, now, victims);
    std::vector<std::string> chosen(victims.size());
    std::ranges::transform(victims, chosen.begin(), [&](auto i) { return pool.instances[i].id; });
    ASSERT_EQ(drained, chosen) << "round " << round;
    drains += static_cast<int>(std::erase_if(
        pool.instances, [&](const Instance& each) { return std::ranges::count(chosen, each.id); }));
  }
  EXPECT_GT(drains, 0);
}

TEST_P(RulesAgree, OnLaunchesThatHaveNotJoined) {
  const PoolOptions options = {.max_instances = 1000,
                               .slots_per_instance = 1 + Below(4),
                               .boot_timeout = 20s + 10s * Below(6)};
  Start(options, MakeStrategy([&](const Snapshot& /*pool*/, const Context& context) {
          return Proposal::Size(context.current_instances + Below(3));
        }));
  BootLedger ledger;
  std::set<std::string> booting;
  int expiries = 0;
  for (int round = 0; round < 200; ++round) {
    std::erase_if(booting, [&](const std::string& id) {
      if (Below(4) > 0) return false;
      pool.instances.push_back({.id = "host " + id, .launch_id = id});
      ledger.Remove(id);
      return true;
    });
    const std::vector<std::string> launched = Round(5s * (1 + Below(4)), Action::Kind::kLaunch);
    ASSERT_EQ(plan.status.booting_instances * options.slots_per_instance, ledger.BootingSlots(now));
    for (const Event& event : plan.events) {
      if (event.kind != Event::Kind::kLaunchExpired) continue;
      ASSERT_EQ(ledger.TakeExpired(now), event.id);
      expiries += static_cast<int>(booting.erase(event.id));
    }
    ASSERT_EQ(ledger.TakeExpired(now), std::nullopt);
    for (const std::string& id : launched) {
      ledger.Enter(id, options.slots_per_instance, now + options.boot_timeout);
      booting.insert(id);
    }
  }
  EXPECT_GT(expiries, 0);
}

// The differences: the planner also asks at once, and reports the floor at the first failure.
TEST_P(RulesAgree, OnWhenToAskAgainForAFloor) {
  const FloorKeeperOptions options = {
      .min_slots = 20 + Below(10),
      .backoff = {.step = 10s + 10s * Below(6), .max_steps = 1 + Below(6)}};
  Start({.min_slots = options.min_slots, .backoff = options.backoff}, Fixed(0));
  FloorKeeperState state;
  for (int round = 0; round < 200; ++round) {
    // Whatever turns up, the pool stays short.
    pool.instances.resize(static_cast<std::size_t>(Below(20)));
    for (std::size_t i = 0; i < pool.instances.size(); ++i)
      pool.instances[i].id = std::to_string(i);
    const auto asked =
        Round(1s + 1s * Below(30), Action::Kind::kLaunch, absl::UnavailableError(""));
    const FloorKeeperStep step = KeepFloor(options, state, std::ssize(pool.instances), now);
    state = step.state;
    const std::int64_t missing = options.min_slots - std::ssize(pool.instances);
    ASSERT_EQ(std::ssize(asked), round == 0 ? missing : step.add_slots) << "round " << round;
    ASSERT_EQ(plan.status.floor_unreachable, round > 0);
  }
  EXPECT_TRUE(state.unreachable);
}

INSTANTIATE_TEST_SUITE_P(Seed, RulesAgree, ::testing::Range(1U, 9U));

}  // namespace bellows::rules_agree_test
