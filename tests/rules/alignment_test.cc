#include "bellows/rules/alignment.h"

#include <gtest/gtest.h>

#include <limits>
#include <vector>

namespace bellows::alignment_test {

static_assert(Align({.current = 10, .target = 60, .units = 200}).parallelism == 67);

int BusiestLoad(int units, int tasks) { return (units + tasks - 1) / tasks; }

// For each target, the fewest tasks whose busiest is within the target's even share or, if the
// cap allows no such number, as light as it allows. Found by trying them all.
void ExpectOptimal(int units, int min, int max) {
  const int lightest = BusiestLoad(units, max);
  int fewest = min;
  for (int target = min; target <= max; ++target) {
    // A higher target never needs fewer tasks, so the search resumes where it stopped.
    while (BusiestLoad(units, fewest) * target > units && BusiestLoad(units, fewest) > lightest) {
      ++fewest;
    }
    const Alignment aligned = Align({.current = 0,
                                     .target = target,
                                     .units = units,
                                     .min_parallelism = min,
                                     .max_parallelism = max});
    if (aligned.parallelism != fewest || aligned.limited != (fewest < target)) {
      FAIL() << units << " units, target " << target << " in [" << min << ", " << max << "] gave "
             << aligned.parallelism << ", not " << fewest;
    }
  }
}

TEST(Align, OptimalEqualsBruteForceUpTo1024Units) {
  for (int units = 1; units <= 1024; ++units) {
    ExpectOptimal(units, 1, units + 2);
    ExpectOptimal(units, 1, 200);
    ExpectOptimal(units, 19, 30);
  }
}

TEST(Align, OptimalSpendsNoTaskThatLightensNoOne) {
  EXPECT_EQ(Align({.current = 10, .target = 20, .units = 35, .max_parallelism = 30}),
            (Alignment{.parallelism = 18, .limited = true}));
  EXPECT_EQ(
      Align(
          {.current = 10, .target = 24, .units = 35, .min_parallelism = 19, .max_parallelism = 30})
          .parallelism,
      19);
  EXPECT_EQ(Align({.current = 10, .target = 80, .units = 100}).parallelism, 100);
  EXPECT_EQ(Align({.current = 10, .target = 99, .units = 199}).parallelism, 100);
}

TEST(Align, LeavesAnUnchangedOrUnpartitionedTargetAlone) {
  EXPECT_EQ(Align({.current = 60, .target = 60, .units = 200}).parallelism, 60);
  EXPECT_EQ(Align({.current = 10, .target = 60, .units = 0}).parallelism, 60);
}

TEST(Align, StaysWithinItsLimitsOnExtremeInput) {
  constexpr int kMax = std::numeric_limits<int>::max();
  const std::vector<int> extremes = {std::numeric_limits<int>::min(), 0, 1, 7, kMax - 1, kMax};
  for (int mode = 0; mode <= static_cast<int>(AlignmentMode::kOff); ++mode) {
    for (const int current : extremes) {
      for (const int target : extremes) {
        for (const int units : extremes) {
          const int parallelism = Align({.current = current,
                                         .target = target,
                                         .units = units,
                                         .mode = static_cast<AlignmentMode>(mode)})
                                      .parallelism;
          EXPECT_GE(parallelism, 1) << mode << " " << current << " " << target << " " << units;
        }
      }
    }
  }
}

}  // namespace bellows::alignment_test
