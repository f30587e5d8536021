// What a host sets and is told about eviction notices, ages, billing periods and zones.

#include <gtest/gtest.h>

#include <chrono>

#include "bellows/control/plan.h"
#include "bellows/control/pool_options.h"
#include "bellows/model/snapshot.h"

namespace compat::lifetimes {

using namespace bellows;
using namespace std::chrono_literals;

TEST(CompatLifetimes, KeepsItsFields) {
  EXPECT_EQ(Check(PoolOptions{.max_instance_age = 24h, .billing_period = 1h}), absl::OkStatus());
  EXPECT_FALSE(PoolOptions().max_instance_age || PoolOptions().billing_period);
  const Instance instance = {.signals = {}, .age = 1h, .zone = "a", .evicting = true};
  EXPECT_NE(instance.evicting, Instance().evicting);
  const InstanceStatus status = {.in_reserve = true};
  EXPECT_NE(status.in_reserve, InstanceStatus().in_reserve);
}

TEST(CompatLifetimes, KeepsItsNames) {
  using enum Event::Kind;
  EXPECT_EQ(static_cast<int>(kEvicting), static_cast<int>(kExited) + 1);
  EXPECT_EQ(static_cast<int>(kRenewed), static_cast<int>(kExited) + 2);
  EXPECT_EQ(Name(kEvicting), "evicting");
  EXPECT_EQ(Name(kRenewed), "renewed");
}

}  // namespace compat::lifetimes
