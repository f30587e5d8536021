#include "base/civil_time.h"

#include <gtest/gtest.h>

namespace bellows::internal::civil_time_test {

using namespace std::chrono_literals;

TEST(CivilTime, TakesADateThatCanMeanOnlyOneDay) {
  for (const char* text : {"2026-12-24", "2026/12/24", "20261224", "24.12.2026", "12/24/2026",
                           "24 Dec 2026", "December 24, 2026"}) {
    EXPECT_EQ(ParseDate(text), 2026y / 12 / 24) << text;
  }
  EXPECT_EQ(ParseDate("9999-1-2"), 9999y / 1 / 2);
  EXPECT_EQ(ParseDate("03/03/2026"), 2026y / 3 / 3);
  for (const char* text :
       {"", "01/02/2026", "2026-02-29", "2026-12", "24.12.26", "Dec Jan 2026",
        "2026-12-24-2026-12-26", "2026-12-24 10:00", "24 Decks 2026", "2026-032", "2026-1224"}) {
    EXPECT_EQ(ParseDate(text), std::nullopt) << text;
  }
}

TEST(CivilTime, TakesAClockTimeThatIsNotInDoubt) {
  for (const char* text : {"22:00", "22:00:00", "220000", "10pm", "10 PM", "10:00\u202Fpm"}) {
    EXPECT_EQ(ParseClock(text), 22h) << text;
  }
  EXPECT_EQ(ParseClock("12am"), 0h);
  EXPECT_EQ(ParseClock("36:00:01.25"), 36h + 1250ms);
  for (const char* text : {"", "5", "2200", "13pm", "0am", "10:60", "10:5", "10::30", "10:00 x"}) {
    EXPECT_EQ(ParseClock(text), std::nullopt) << text;
  }
}

TEST(CivilTime, KeepsBothReadingsOfADoubtfulDate) {
  const DateTime time = ParseDateTime("Tues, 01/02/1970 1am +01:00").value();
  EXPECT_EQ(time.day_first, 31 * 24h);
  EXPECT_EQ(time.month_first, 24h);
  EXPECT_EQ(time.certain(), std::nullopt);
  EXPECT_TRUE(time.has_zone);
  EXPECT_FALSE(ParseDateTime("2200-01-01"));
  EXPECT_FALSE(ParseDateTime("2026-011T00:00:00Z"));
  EXPECT_TRUE(ParseDateTime("2026-12-24 01:00 +0100 CET"));
  EXPECT_FALSE(ParseDateTime("2026-12-24 01:00 +0100 PM"));
}

TEST(CivilTime, ReadsWhatItPrints) {
  for (unsigned day = 0; day < 7; ++day) {
    EXPECT_EQ(ParseWeekday(WeekdayText(std::chrono::weekday(day))), std::chrono::weekday(day));
  }
  EXPECT_EQ(ParseWeekday("Thurs"), std::chrono::Thursday);
  EXPECT_EQ(ParseWeekday("th"), std::nullopt);
  EXPECT_EQ(ParseWeekday("mondays"), std::nullopt);
  EXPECT_EQ(DateText(2026y / 1 / 2), "2026-01-02");
  EXPECT_EQ(ClockText(6h + 30min), "06:30");
  EXPECT_EQ(ClockText(6h + 5s), "06:00:05");
}

}  // namespace bellows::internal::civil_time_test
