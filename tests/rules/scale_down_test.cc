#include "bellows/rules/scale_down.h"

#include <gtest/gtest.h>

#include "bellows/rules/idle.h"

namespace bellows::scale_down_test {

using namespace std::chrono_literals;
using Ids = std::vector<std::string>;

// The victims among instances that have all been idle for an hour.
Ids VictimsAmong(const std::vector<Instance>& instances, const ScaleDownOptions& options) {
  IdleTracker tracker;
  tracker.Observe(instances, Time());
  std::vector<std::size_t> victims;
  ChooseVictims(options, {}, {instances, tracker.Observe(instances, Time(1h))}, Time(1h), victims);
  Ids ids;
  for (const std::size_t victim : victims) ids.push_back(instances[victim].id);
  return ids;
}

TEST(ChooseVictims, TiesGoToTheLargerThenTheLowerIdInAnyListOrder) {
  EXPECT_EQ(VictimsAmong({{.id = "b"}, {.id = "a"}}, {}), Ids{"a"});
  EXPECT_EQ(VictimsAmong({{.id = "a"}, {.id = "b"}}, {}), Ids{"a"});
  EXPECT_EQ(VictimsAmong({{.id = "a"}, {.id = "b", .slots = 4}}, {}), Ids{"b"});
}

TEST(ChooseVictims, TakesManyDownToTheFloor) {
  const std::vector<Instance> pool = {
      {.id = "a", .slots = 4}, {.id = "b", .slots = 4}, {.id = "c"}, {.id = "d"}};
  EXPECT_EQ(VictimsAmong(pool, {.min_slots = 5, .max_shrink_instances = std::nullopt}),
            (Ids{"a", "c"}));
  EXPECT_EQ(VictimsAmong(pool, {.max_shrink_instances = 3}), (Ids{"a", "b", "c"}));
}

TEST(ChooseVictims, NeverTakesABusyInstanceEvenWithNoTimeout) {
  EXPECT_EQ(VictimsAmong({{.id = "a", .busy_slots = 1}}, {.idle_timeout = 0s}), Ids{});
}

TEST(IdleTracker, ClockSteppingBackDoesNotBackDateWork) {
  IdleTracker tracker;
  const std::vector<Instance> idle = {{.id = "k"}};
  const std::vector<Instance> busy = {{.id = "k", .busy_slots = 1}};
  tracker.Observe(idle, Time(1000s));
  tracker.Observe(busy, Time(700s));
  EXPECT_EQ(tracker.Observe(idle, Time(1001s))[0].idle_for, 1s);
}

TEST(IdleTracker, SeesWorkBetweenRounds) {
  IdleTracker tracker;
  tracker.Observe(std::vector<Instance>{{.id = "a"}, {.id = "b"}}, Time());
  const auto statuses =
      tracker.Observe(std::vector<Instance>{{.id = "b", .jobs_started = 1}, {.id = "a"}}, Time(1h));
  EXPECT_EQ(statuses[0].idle_for, 0s);
  EXPECT_EQ(statuses[1].idle_for, 1h);
}

}  // namespace bellows::scale_down_test
