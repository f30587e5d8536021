#include "bellows/config/amoro.h"

#include "support/rig.h"

namespace bellows::amoro_test {

using namespace std::chrono_literals;

TEST(ImportAmoro, GrowsPastTheUsualMaximumAndShrinksOneAtATime) {
  const AmoroImport group = ImportAmoro({{"dynamic-allocation.enabled", "true"},
                                         {"dynamic-allocation.min-parallelism", "3"},
                                         {"dynamic-allocation.max-parallelism", "241"},
                                         {"dynamic-allocation.executor-parallelism", "2"}});
  ASSERT_TRUE(group.enabled && group.status().ok());
  support::InstanceRig rig(group.pool, Backlog(group.backlog), {.slots_per_instance = 2});
  rig.RunFor(1min);
  EXPECT_EQ(rig.pool->size(), 2);
  rig.pool->SetDemand(300, 1min);
  rig.RunFor(8min);
  EXPECT_EQ(rig.pool->size(), 120);
  rig.pool->SetDemand(0);
  for (const Decision& decision : rig.RunFor(15min)) {
    EXPECT_LE(decision.current_instances - decision.target_instances, 1) << decision;
  }
  EXPECT_LT(rig.pool->size(), 120);
}

TEST(ImportAmoro, ReportsEveryErrorWithItsKey) {
  const AmoroImport group = ImportAmoro({{"dynamic-allocation.enabled", "true"},
                                         {"dynamic-allocation.max-parallelism", "2000"},
                                         {"dynamic-allocation.drain-timeout", "5m"}});
  EXPECT_EQ(
      group.status().message(),
      "dynamic-allocation.drain-timeout is \"5m\", but must be a whole number of d, h, min, s "
      "or ms, such as 5min, and under 292 years\n"
      "dynamic-allocation.max-parallelism is 2000, but must be at most 1024");
}

TEST(ImportAmoro, WarnsOfKeysThatAmoroIgnores) {
  const auto warnings = [](const char* key) { return ImportAmoro({{key, "1"}}).warnings; };
  using ::testing::ElementsAre;
  using ::testing::EndsWith;
  for (const char* key : {"dynamic-allocation.max-paralelism", "dynamic_allocation.max_parallelism",
                          "dynamicAllocation.maxParallelism", "max-parallelism"}) {
    EXPECT_THAT(warnings(key), ElementsAre(EndsWith("\"dynamic-allocation.max-parallelism\"?")));
  }
  EXPECT_THAT(warnings("dynamic-allocation.colour"), ElementsAre(EndsWith("is ignored")));
  EXPECT_THAT(warnings("min-parallelism"), ElementsAre(::testing::HasSubstr("deprecated")));
  for (const char* key : {"memory", "flink-conf.taskmanager.memory.process.size",
                          "scheduling-policy", "dynamic-allocation.max-parallelism"}) {
    EXPECT_THAT(warnings(key), ElementsAre()) << key;
  }
}

}  // namespace bellows::amoro_test
