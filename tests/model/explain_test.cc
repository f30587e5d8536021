#include "bellows/model/explain.h"

#include <gtest/gtest.h>

#include <string>

namespace bellows::explain_test {

using namespace std::chrono_literals;

static_assert(Elapsed(Time::min(), Time::max()) == Duration::max());
static_assert(Elapsed(Time(2s), Time(1s)) == 0s);
static_assert(After(Time(1s), Duration::max()) == Time::max());

TEST(Explain, GivesTheCauseTheWishAndTheGuard) {
  const Cause backlog = {.text = "backlog of {} for {}", .facts = {40, 60s}};
  EXPECT_EQ(Explain(Decision{4, 14, 8, backlog, Guard::kRamp}),
            "grow 4 -> 8: backlog of 40 for 60s (wanted 14, held by ramp)");
  EXPECT_EQ(Explain(Decision{4, 4, 4, {.reason = Reason::kMissingData}, Guard::kDataHealth}),
            "hold 4: missing data (held by data health)");
  EXPECT_EQ(Explain(Decision{4, 1, 1, {.reason = Reason::kIdle}, Guard::kNone, false, true}),
            "dry run: shrink 4 -> 1: idle");
}

TEST(Explain, WritesFactsInTheirUnits) {
  EXPECT_EQ(
      Explain(Cause{.text = "{} {} {} {} {}", .facts = {1234567, Fact::Share(0.555), 250ms, 5min}}),
      "1234567 55.5% 250ms 5min {}");
  EXPECT_EQ(Explain(Cause{.text = "{} {}", .facts = {1e300, 0.12345}}), "1e+300 0.123");
}

TEST(Explain, KeepsASubjectAsText) {
  EXPECT_EQ(Explain(Cause{.text = "{subject} is {}", .facts = {1}, .subject = "a\n{}\x1b\u009bé"}),
            "a\\x0a{}\\x1b\\xc2\\x9bé is 1");
}

TEST(Explain, EscapesWhatIsNotUtf8) {
  EXPECT_EQ(Explain(Cause{.text = "{subject}", .subject = "池😀\xff\xc0\xaf\xed\xa0\x80\xe6\xb1"}),
            R"(池😀\xff\xc0\xaf\xed\xa0\x80\xe6\xb1)");
}

TEST(ShortName, IsCutBetweenCharacters) {
  const std::string head(ShortName::kMaxBytes - 1, 'x');
  EXPECT_EQ(ShortName(head + "é").view(), head);
}

}  // namespace bellows::explain_test
