#include "bellows/config/values.h"

#include <gtest/gtest.h>

#include <utility>
#include <vector>

namespace bellows::values_test {

using namespace std::chrono_literals;

TEST(ParseDuration, TakesWhatPeopleType) {
  const std::vector<std::pair<const char*, Duration>> cases = {
      {"30s", 30s},
      {"5min", 5min},
      {"5 min", 5min},
      {"5m", 5min},
      {" 5 Minutes ", 5min},
      {"1h30m", 90min},
      {"1h 30min", 90min},
      {"1.5h", 90min},
      {"1d", 24h},
      {"2 weeks", 336h},
      {"250ms", 250ms},
      {"3\u00B5s", 3us},
      {"0", 0s},
      {"0.1s", 100ms},
      {"5\u00A0min", 5min},
      {"0.1ns", 1ns},
      {"9223372036854775807ns", Duration::max()}};
  for (const auto& [text, duration] : cases) {
    EXPECT_EQ(ParseDuration(text).value_or(-1s), duration) << text;
  }
}

TEST(ParseDuration, RefusesWhatIsUnclearOrTooLong) {
  for (const char* text :
       {"", "300", "1h30", "s", "-5s", "inf", "5 parsecs", "1,5h", "30m1h", "1m1m", "01:30", "1e3s",
        "300y", "110000d", "106751d24h", "5 s s", "1..5s"}) {
    EXPECT_FALSE(ParseDuration(text).ok()) << text;
  }
}

TEST(DurationText, IsExact) {
  EXPECT_EQ(DurationText(0s), "0s");
  EXPECT_EQ(DurationText(90min), "1h30min");
  EXPECT_EQ(DurationText(-1500ms), "-1s500ms");
  EXPECT_EQ(DurationText(Duration::min()), "-106751d23h47min16s854ms775us808ns");
  EXPECT_EQ(ParseDuration(DurationText(Duration::max())).value_or(0s), Duration::max());
}

TEST(ParseQuantity, TakesWhatPeopleType) {
  const std::vector<std::pair<const char*, double>> cases = {
      {"12", 12},      {"-0.5", -0.5},         {"80%", 0.8},
      {"7 %", 0.07},   {"500m", 0.5},          {"500M", 5e8},
      {"2k", 2000},    {"2K", 2000},           {"1e3", 1000},
      {"1E-3", 0.001}, {"500Mi", 524'288'000}, {"500mi", 524'288'000},
      {"500 MB", 5e8}, {"1.5 GiB", 0x1.8p30},  {"64B", 64},
      {"2g", 2e9}};
  for (const auto& [text, number] : cases)
    EXPECT_EQ(ParseQuantity(text).value_or(-1), number) << text;
  for (const char* text :
       {"", "%", "nan", "inf", "1e", "1e999", "0,5", "1,000", "0x10", "5s", "1e3m"}) {
    EXPECT_FALSE(ParseQuantity(text).ok()) << text;
  }
}

TEST(ParseKubernetesMilli, IsExactAndStrict) {
  const std::vector<std::pair<const char*, std::int64_t>> cases = {
      {".5", 500},
      {"5.", 5000},
      {"1n", 1},
      {"-1500u", -2},
      {"1e-400", 1},
      {"0e400", 0},
      {"0.001Ei", 1'152'921'504'606'846'976},
      {"9223372036854775807m", INT64_MAX}};
  for (const auto& [text, milli] : cases) {
    EXPECT_EQ(ParseKubernetesMilli(text).value_or(-1), milli) << text;
  }
  for (const char* text : {"1K", "1ki", "1KiB", "1 Mi", "1 ", "50%", "1e3m", "1e", "", ".", "1E",
                           "1Ei", "9223372036854775807.1m"}) {
    EXPECT_FALSE(ParseKubernetesMilli(text).ok()) << text;
  }
}

}  // namespace bellows::values_test
