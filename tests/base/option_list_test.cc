#include "base/option_list.h"

#include <gtest/gtest.h>

#include <limits>

namespace bellows::internal::option_list_test {

using namespace std::chrono_literals;

struct Options {
  int low = 1;
  int high = 2;
  std::optional<Duration> wait{};
  double share = 0;
};

void DeclareOptions(OptionList& list, Options& options) {
  list.Declare("low", options.low, "", kFromOne);
  list.Declare("high", options.high, "", kWishedSize);
  if (list.Sound({"low", "high"})) list.Above("high", options.high, options.low);
  list.Declare("wait", options.wait, "", kPositive);
  list.Declare("share", options.share, "", kShareOfWhole);
}

std::string ErrorOf(const Options& options) {
  return std::string(CheckOptions("x", options).status().message());
}

TEST(OptionList, ChecksEachRangeInItsUnit) {
  EXPECT_EQ(ErrorOf({}), "");
  EXPECT_EQ(ErrorOf({.wait = 0s, .share = 1.5}),
            "x: wait is 0s, but must be above 0s; share is 150%, but must be from 0% to 100%");
  EXPECT_NE(ErrorOf({.share = std::numeric_limits<double>::quiet_NaN()}), "");
}

TEST(OptionList, RelatesOnlySoundOptions) {
  EXPECT_EQ(ErrorOf({.low = 5}), "x: high is 2, but must be above 5");
  EXPECT_EQ(ErrorOf({.high = -1}), "x: high is -1, but must be at least 0");
}

TEST(OptionList, AProgramMayWishForAnySize) {
  EXPECT_EQ(ErrorOf({.high = std::numeric_limits<int>::max()}), "");
}

}  // namespace bellows::internal::option_list_test
