#include "bellows/strategy/schedule.h"
#include "support/rig.h"

namespace bellows::schedule_hazards_test {

using namespace std::chrono;

// What a controller that has only just started makes of an empty pool.
int SizeAt(const ScheduleOptions& options, year_month_day date, seconds utc) {
  support::CountRig rig({}, Schedule(options), {.start = sys_days(date) + utc});
  rig.Tick();
  return rig.pool->size();
}

TEST(Hazard, AWeekdayFloorIsOffAllWeekendWhateverRestarts) {
  const ScheduleOptions options{
      .windows = {{.when = {.days = {Monday, Tuesday, Wednesday, Thursday, Friday},
                            .start = 6h + 30min,
                            .end = 22h + 10min},
                   .instances = 3}}};
  constexpr auto kFriday = 2026y / January / 9;
  EXPECT_EQ(SizeAt(options, kFriday, 22h + 9min), 3);
  for (minutes time = 22h + 10min; time < 72h + 6h + 30min; time += 20min) {
    EXPECT_EQ(SizeAt(options, kFriday, time), 0) << time.count();
  }
  EXPECT_EQ(SizeAt(options, kFriday, 72h + 6h + 30min), 3);
}

TEST(Hazard, ANightWindowHasNoGapAtMidnight) {
  const ScheduleOptions options{.windows = {{.when = {.start = 22h, .end = 6h}, .instances = 5}}};
  constexpr auto kDay = 2026y / January / 9;
  EXPECT_EQ(SizeAt(options, kDay, 23h + 59min), 5);
  EXPECT_EQ(SizeAt(options, kDay, 24h), 5);
  EXPECT_EQ(SizeAt(options, kDay, 5h + 59min), 5);
  EXPECT_EQ(SizeAt(options, kDay, 6h), 0);
}

TEST(Hazard, AWindowFollowsLocalTimeAcrossAClockChange) {
  const ScheduleOptions options{.time_zone = "Europe/Berlin",
                                .windows = {{.when = {.start = 8h, .end = 18h}, .instances = 4}}};
  EXPECT_EQ(SizeAt(options, 2026y / March / 27, 7h - 1s), 0);
  EXPECT_EQ(SizeAt(options, 2026y / March / 27, 7h), 4);
  EXPECT_EQ(SizeAt(options, 2026y / March / 30, 6h - 1s), 0);
  EXPECT_EQ(SizeAt(options, 2026y / March / 30, 6h), 4);
}

}  // namespace bellows::schedule_hazards_test
