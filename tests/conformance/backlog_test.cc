#include <gmock/gmock.h>

#include "bellows/rules/boot_ledger.h"
#include "bellows/rules/demand.h"
#include "bellows/rules/idle.h"
#include "bellows/rules/scale_down.h"
#include "bellows/rules/scale_up.h"
#include "conformance/vectors.h"

namespace bellows::conformance::backlog_test {

void ReplayLedger(const Json& recorded) {
  const Duration boot_timeout = Millis(recorded.at("config").at("boot_timeout_ms"));
  BootLedger ledger;
  for (const Json& step : recorded.at("steps")) {
    const Time now = TimeAt(step.at("now_ms"));
    for (const Json& request : step.value("requested", Json::array())) {
      ledger.Enter(request.at("id").get<std::string>(), request.at("slots"),
                   After(now, boot_timeout));
    }
    for (const char* outcome : {"registered", "failed"}) {
      for (const Json& id : step.value(outcome, Json::array())) {
        ledger.Remove(id.get<std::string>());
      }
    }
    EXPECT_EQ(ledger.BootingSlots(now), step.at("expect").at("booting").get<std::int64_t>())
        << step;
  }
}

void ReplayScaleUp(const Json& recorded) {
  const Json& config = recorded.at("config");
  const ScaleUpOptions options = {.min_slots = config.at("min_slots"),
                                  .max_slots = config.at("max_slots"),
                                  .slots_per_instance = config.at("slots_per_instance"),
                                  .backlog_timeout = Millis(config.at("backlog_timeout_ms")),
                                  .sustained_timeout = Millis(config.at("sustained_timeout_ms"))};
  ScaleUpState state;
  for (const Json& step : recorded.at("steps")) {
    const ScaleUpStep result = DecideScaleUp(options, state,
                                             {.capacity_slots = step.at("capacity"),
                                              .busy_slots = step.at("busy"),
                                              .queued = step.at("queued"),
                                              .unplanned = step.at("unplanned")},
                                             TimeAt(step.at("now_ms")));
    state = result.state;
    const Json& expect = step.at("expect");
    EXPECT_EQ(result.add_instances, expect.at("add").get<int>()) << step;
    EXPECT_EQ(result.demand, expect.at("demand").get<bool>()) << step;
    EXPECT_EQ(result.backlog_age, Millis(expect.at("backlog_ms"))) << step;
  }
}

TEST(Conformance, BacklogScaleUpAndBootLedger) {
  for (const Json& recorded : ReadCases("backlog_scale_up.jsonl")) {
    SCOPED_TRACE(recorded.at("name").dump());
    if (recorded.at("config").contains("boot_timeout_ms")) {
      ReplayLedger(recorded);
    } else {
      ReplayScaleUp(recorded);
    }
  }
}

std::vector<Instance> InstancesOf(const Json& step) {
  std::vector<Instance> instances;
  for (const Json& each : step.at("instances")) {
    const bool draining = each.value("draining", false);
    instances.push_back({.id = each.at("id"),
                         .state = draining ? InstanceState::kDraining : InstanceState::kReady,
                         .slots = each.at("slots").get<int>(),
                         .busy_slots = each.value("busy", 0),
                         .managed = !each.value("unmanaged", false)});
  }
  return instances;
}

TEST(Conformance, BacklogScaleDown) {
  for (const Json& recorded : ReadCases("backlog_scale_down.jsonl")) {
    const Json& config = recorded.at("config");
    const ScaleDownOptions options = {.min_slots = config.at("min_slots"),
                                      .idle_timeout = Millis(config.at("idle_timeout_ms")),
                                      .cooldown = Millis(config.at("cooldown_ms"))};
    IdleTracker tracker;
    ScaleDownState state;
    for (const Json& step : recorded.at("steps")) {
      SCOPED_TRACE(recorded.at("name").dump() + " " + step.dump());
      const Time now = TimeAt(step.at("now_ms"));
      const std::vector<Instance> instances = InstancesOf(step);
      const auto statuses = tracker.Observe(instances, now);
      std::vector<std::size_t> victims;
      if (!step.value("demand", false)) {
        state = ChooseVictims(options, state, {instances, statuses}, now, victims);
      }
      const auto acceptable = step.at("expect").at("victim_any_of").get<std::vector<std::string>>();
      ASSERT_EQ(victims.size(), acceptable.empty() ? 0U : 1U);
      for (const std::size_t victim : victims) {
        EXPECT_THAT(acceptable, ::testing::Contains(instances[victim].id));
      }
    }
  }
}

TEST(Conformance, BacklogServiceableDemand) {
  for (const Json& recorded : ReadCases("backlog_serviceable.jsonl")) {
    for (const Json& step : recorded.at("steps")) {
      SCOPED_TRACE(recorded.at("name").dump() + " " + step.dump());
      std::vector<Tenant> tenants;
      for (const Json& each : step.at("tenants")) {
        Tenant tenant = {.queued = each.at("planned"), .busy_slots = each.at("busy")};
        // The recordings give a share and a fixed quota in one number.
        const double quota = each.at("quota").is_number() ? each.at("quota").get<double>() : 0;
        if (quota > 1) tenant.max_slots = internal::FloorToCount(quota);
        tenants.push_back(tenant);
      }
      Load load = ServiceableLoad(tenants);
      load.unplanned = step.at("unplanned");
      const Json& expect = step.at("expect");
      EXPECT_EQ(load.queued, expect.at("queued").get<std::int64_t>());
      EXPECT_EQ(load.busy_slots, expect.at("busy").get<std::int64_t>());
      EXPECT_EQ(IsPlanningBound(load, step.at("registered")),
                expect.at("planning_bound").get<bool>());
    }
  }
}

}  // namespace bellows::conformance::backlog_test
