#include "bellows/sim/scenario.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <sstream>
#include <string>
#include <vector>

namespace bellows::sim::scenario_test {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

const std::string kHeader =
    "name,file,arrival_scale,service,slots,boot_s,interval_s,wait_s,late_percent,min,max,warmup_s,"
    "rng_state\n";

absl::StatusOr<std::vector<Scenario>> Read(const std::string& text) {
  std::istringstream table(text);
  return ReadScenarios(table, "s.csv");
}

std::string Refusal(const std::string& text) { return std::string(Read(text).status().message()); }

TEST(Scenarios, ReadsEveryColumn) {
  for (const std::string& form : std::vector<std::string>{
           kHeader + "a,a.csv,1/16,product2:240,8,300,0.5,15,2.5,1,200,86400,7\n",
           "\xEF\xBB\xBFPlans\r\n\r\nFile;Name;Note;Arrival scale;SERVICE;slots;boot_s;interval_s;"
           "wait_s;late_percent;min;max;warmup_s;rng_state\r\n"
           "a.csv;\"a\";x;0,0625;Product2: 240;8,0;300;0,5;15;2,5%;1;200;86400;7,0\r\n;;\r\n"}) {
    const auto scenarios = Read(form);
    ASSERT_TRUE(scenarios.ok()) << scenarios.status();
    ASSERT_EQ(scenarios->size(), 1U);
    const auto& [name, file, trace, options] = scenarios->front();
    EXPECT_EQ(name, "a");
    EXPECT_EQ(file, "a.csv");
    EXPECT_EQ(trace.arrival_scale.numerator, 1);
    EXPECT_EQ(trace.arrival_scale.denominator, 16);
    EXPECT_EQ(trace.service.value().mean, 240s);
    EXPECT_EQ(trace.service.value().factors, 2);
    EXPECT_EQ(trace.seed, 7U);
    EXPECT_EQ(options.pool.slots_per_instance, 8);
    EXPECT_EQ(options.pool.interval, 500ms);
    EXPECT_EQ(options.pool.min_instances, 1);
    EXPECT_EQ(options.pool.max_instances, 200);
    EXPECT_EQ(options.boot_time, 300s);
    EXPECT_EQ(options.warm_up, 24h);
    EXPECT_EQ(options.objective, (WaitObjective{.wait = 15s, .late_share = 0.025}));
  }
}

TEST(Scenarios, ReadsAFactorAndTheLargestSeed) {
  const auto scenarios = Read(kHeader + "a,a.csv,3,trace:1.5,1,0,1,0,0,0,1,0,18446744073709551615");
  ASSERT_TRUE(scenarios.ok()) << scenarios.status();
  const TraceOptions& trace = scenarios->front().trace;
  EXPECT_FALSE(trace.service);
  EXPECT_EQ(trace.duration_scale.numerator, 3);
  EXPECT_EQ(trace.duration_scale.denominator, 2);
  EXPECT_EQ(trace.seed, ~std::uint64_t{0});
}

// One scenario with a boot of 8 min, and more columns.
std::string WithColumns(const std::string& columns, const std::string& cells) {
  return kHeader.substr(0, kHeader.size() - 1) + "," + columns +
         "\na,a.csv,1,trace:1,4,480,1,5,5,1,100,600,7," + cells + "\n";
}

const std::string kConditions =
    "pool_kind,load_detail,metric_lag_s,boot_spread_percent,failed_launch_percent";

TEST(Scenarios, ReadsTheConditions) {
  const Options options =
      Read(WithColumns(kConditions, "Instances,queue,2.5,50%,99")).value().at(0).options;
  EXPECT_EQ(options.pool_kind, PoolKind::kInstances);
  EXPECT_EQ(options.load_detail, LoadDetail::kQueueOnly);
  EXPECT_EQ(options.metric_lag, 2500ms);
  EXPECT_EQ(options.boot_spread, 0.5);
  EXPECT_EQ(options.failed_launch_share, 0.99);
  EXPECT_EQ(options.seed, 7U);
  EXPECT_EQ(options.pool.boot_timeout, 16min);
}

TEST(Scenarios, EmptyOrAbsentConditionsAreTheDefaults) {
  for (const std::string& table : {WithColumns(kConditions, ",,,,"), WithColumns("note", "x")}) {
    const Options options = Read(table).value().at(0).options;
    EXPECT_EQ(options.pool_kind, PoolKind::kCount);
    EXPECT_EQ(options.load_detail, LoadDetail::kFull);
    EXPECT_EQ(options.metric_lag, 0s);
    EXPECT_EQ(options.boot_spread, 0);
    EXPECT_EQ(options.failed_launch_share, 0);
    EXPECT_EQ(options.pool.boot_timeout, PoolOptions().boot_timeout);
  }
}

TEST(Scenarios, NamesABadCondition) {
  EXPECT_THAT(Refusal(WithColumns("pool_kind", "pods")),
              HasSubstr("line 2: pool_kind is \"pods\", but must be count or instances"));
  EXPECT_THAT(Refusal(WithColumns("load_detail", "all")), HasSubstr("full, gauges or queue"));
  EXPECT_THAT(Refusal(WithColumns("metric_lag_s", "3601")), HasSubstr("from 0 to 3600"));
  EXPECT_THAT(Refusal(WithColumns("boot_spread_percent", "-1")), HasSubstr("from 0 to 100"));
  EXPECT_THAT(Refusal(WithColumns("failed_launch_percent", "100")), HasSubstr("from 0 to 99"));
  EXPECT_THAT(Refusal(WithColumns("pool_kind,Pool kind", "count,count")),
              HasSubstr("line 1: there is more than one column for pool_kind"));
}

TEST(Scenarios, NamesWhatIsWrong) {
  const std::string row = "a,a.csv,1/1,trace:1,4,30,1,5,5,1,100,600,0\n";
  EXPECT_THAT(Refusal("name,file,slots\n"), HasSubstr("arrival_scale, service, boot_s"));
  EXPECT_THAT(Refusal(kHeader), HasSubstr("no rows"));
  EXPECT_THAT(Refusal(kHeader + row + row), HasSubstr("line 3: an earlier scenario"));
  EXPECT_THAT(Refusal(kHeader + "a,a.csv,1/0,trace:1,4,30,1,5,5,1,100,600,0"),
              HasSubstr("line 2: arrival_scale is \"1/0\""));
  EXPECT_THAT(Refusal(kHeader + "a,a.csv,\"1,000\",trace:1,4,30,1,5,5,1,100,600,0"),
              HasSubstr("arrival_scale is \"1,000\""));
  EXPECT_THAT(Refusal(kHeader + "a,a.csv,1,\"trace:1,500\",4,30,1,5,5,1,100,600,0"),
              HasSubstr("service is \"trace:1,500\""));
  EXPECT_THAT(Refusal(kHeader + "a,a.csv,1,gamma:1,4,30,1,5,5,1,100,600,0"),
              HasSubstr("service is \"gamma:1\""));
  EXPECT_THAT(Refusal(kHeader + "a,a.csv,1,trace:1,4,30,1,5,5,9,3,600,0"),
              HasSubstr("max is \"3\", but must be a whole number from 9"));
  EXPECT_THAT(Refusal(kHeader + "a,a.csv,1,trace:1,4,30,1,5,5,1,100,\"86,400\",0"),
              HasSubstr("warmup_s is \"86,400\""));
}

}  // namespace bellows::sim::scenario_test
