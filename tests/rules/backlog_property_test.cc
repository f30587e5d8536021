#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>
#include <set>

#include "bellows/rules/alignment.h"
#include "bellows/rules/boot_ledger.h"
#include "bellows/rules/demand.h"
#include "bellows/rules/floor_keeper.h"
#include "bellows/rules/idle.h"
#include "bellows/rules/scale_down.h"
#include "bellows/rules/scale_up.h"
#include "bellows/rules/sliding_peak.h"

namespace bellows::backlog_property_test {

using std::chrono::seconds;

int Below(int bound) { return *rc::gen::resize(100, rc::gen::inRange(0, bound)); }
std::int64_t Any() { return *rc::gen::arbitrary<std::int64_t>(); }

// Some of twenty ids, in any order.
std::vector<Instance> AnyInstances() {
  std::vector<Instance> instances;
  std::set<int> used;
  for (int i = Below(15); i > 0; --i) {
    const int id = Below(20);
    if (!used.insert(id).second) continue;
    instances.push_back({.id = std::to_string(id),
                         .slots = 1 + Below(4),
                         .busy_slots = Below(4) / 3,
                         .managed = Below(5) > 0});
  }
  return instances;
}

RC_GTEST_PROP(DecideScaleUp, NeverPassesTheCapOrItsWish, ()) {
  const ScaleUpOptions options = {.min_slots = Any(),
                                  .max_slots = Any(),
                                  .slots_per_instance = 1 + Below(8),
                                  .backlog_timeout = Duration(Any())};
  const ScaleUpInput input = {Any(), Any(), Any(), Any()};
  const ScaleUpStep step = DecideScaleUp(
      options, {Time(Duration(Any())), std::nullopt, Below(1 << 30)}, input, Time(Duration(Any())));
  RC_ASSERT(step.add_instances >= 0 && step.add_instances <= step.wanted_instances);
  RC_ASSERT(std::int64_t{step.add_instances} * options.slots_per_instance <=
            internal::Excess(options.max_slots, input.capacity_slots));
  RC_ASSERT(step.demand || step.add_instances == 0);
}

RC_GTEST_PROP(IdleTracker, AgreesWithAPlainMap, ()) {
  IdleTracker tracker;
  std::map<std::string, int> last_work;
  for (int now = 0; now < 8; ++now) {
    const std::vector<Instance> instances = AnyInstances();
    const auto statuses = tracker.Observe(instances, Time(seconds(now)));
    std::map<std::string, int> next;
    for (std::size_t i = 0; i < instances.size(); ++i) {
      const auto known = last_work.find(instances[i].id);
      const bool busy = instances[i].busy_slots > 0;
      const int last = next[instances[i].id] =
          busy || known == last_work.end() ? now : known->second;
      RC_ASSERT(statuses[i].idle_for.value_or(seconds(-1)) == seconds(busy ? -1 : now - last));
    }
    last_work = next;
  }
}

RC_GTEST_PROP(ChooseVictims, TakesOnlyIdleManagedInstancesAboveTheFloor, ()) {
  const std::vector<Instance> instances = AnyInstances();
  const ScaleDownOptions options = {
      .min_slots = Below(20), .idle_timeout = {}, .max_shrink_instances = 1 + Below(6)};
  IdleTracker tracker;
  std::vector<std::size_t> victims;
  ChooseVictims(options, {}, {instances, tracker.Observe(instances, Time())}, Time(), victims);
  std::int64_t slots = 0;
  for (const Instance& instance : instances) slots += *instance.slots;
  for (const std::size_t victim : victims) {
    slots -= *instances[victim].slots;
    RC_ASSERT(instances[victim].managed && instances[victim].busy_slots == 0);
    RC_ASSERT(slots >= options.min_slots);
  }
  RC_ASSERT(std::ssize(victims) <= *options.max_shrink_instances);
  RC_ASSERT(std::set(victims.begin(), victims.end()).size() == victims.size());
}

RC_GTEST_PROP(ServiceableLoad, QuotaNeverAddsDemand, ()) {
  std::vector<Tenant> tenants = {{Any(), Any()}, {Any(), Any()}};
  const Load unlimited = ServiceableLoad(tenants);
  tenants[0].max_slots = Any();
  const Load limited = ServiceableLoad(tenants);
  RC_ASSERT(limited.queued >= 0 && limited.queued <= unlimited.queued);
}

RC_GTEST_PROP(BootLedger, BootingSlotsOnlyFallWithTime, ()) {
  BootLedger ledger;
  for (int i = 0; i < 6; ++i)
    ledger.Enter(std::to_string(Below(4)), Below(9), Time(seconds(Below(9))));
  for (int now = 0; now < 9; ++now) {
    RC_ASSERT(ledger.BootingSlots(Time(seconds(now + 1))) <=
              ledger.BootingSlots(Time(seconds(now))));
  }
  RC_ASSERT(ledger.BootingSlots(Time(seconds(9))) == 0);
}

RC_GTEST_PROP(KeepFloor, AsksForTheShortfallAndNeverTooSoon, ()) {
  const FloorKeeperOptions options = {.min_slots = 10, .backoff = {seconds(5), 1 + Below(4)}};
  FloorKeeperState state;
  int last_asked = 0;
  for (int now = 0; now < 100; now += Below(8) + 1) {
    const int capacity = Below(12);
    const FloorKeeperStep step = KeepFloor(options, state, capacity, Time(seconds(now)));
    state = step.state;
    if (step.add_slots == 0) continue;
    RC_ASSERT(step.add_slots == 10 - capacity && now - last_asked >= 5);
    last_asked = now;
  }
}

RC_GTEST_PROP(Align, EveryModeKeepsItsLimits, ()) {
  const int min = 1 + Below(50);
  const int max = min + Below(200);
  const Alignment aligned = Align({.current = min + Below(max - min + 1),
                                   .target = Below(400),
                                   .units = Below(400),
                                   .min_parallelism = min,
                                   .max_parallelism = max,
                                   .mode = static_cast<AlignmentMode>(Below(7))});
  RC_ASSERT(aligned.parallelism >= min && aligned.parallelism <= max);
}

RC_GTEST_PROP(SlidingPeak, AgreesWithAPlainSearch, ()) {
  internal::SlidingPeak<int> window;
  std::vector<int> values;
  const int length = 1 + Below(8);
  for (int now = 0; now < 30; ++now) {
    values.push_back(Below(10));
    window.Note(Time(seconds(now)), values.back());
    window.Expire(Time(seconds(now)), seconds(length));
    RC_ASSERT(*window.peak() ==
              *std::max_element(values.end() - std::min(length, now + 1), values.end()));
  }
}

}  // namespace bellows::backlog_property_test
