#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/time_zone.h"
#include "bellows/rules/time_window.h"

namespace bellows::time_window_property_test {

using namespace std::chrono;

int Within(int least, int most) { return *rc::gen::resize(100, rc::gen::inRange(least, most + 1)); }

RC_GTEST_PROP(FindOpening, AgreesWithAskingTheLocalClockHourByHour, ()) {
  const sys_days base = 2026y / January / 5;
  TimeWindow window{.start = hours(Within(0, 23)), .end = hours(Within(0, 24))};
  for (int i = Within(0, 4); i > 0; --i) window.days.emplace_back(Within(0, 6));
  const sys_days skipped = base + days(Within(0, 7));
  window.except_dates.push_back({.first = skipped});
  const hours offset(Within(-12, 14));
  const auto zone = [&](local_seconds local) {
    const sys_seconds instant(local.time_since_epoch() - offset);
    return internal::Instants{instant, instant};
  };
  const auto is_open = [&](sys_seconds time) {
    const sys_days day = floor<days>(time + offset);
    const seconds clock = time + offset - day;
    const auto opens_on = [&](sys_days date) {
      return date != skipped &&
             (window.days.empty() ||
              std::count(window.days.begin(), window.days.end(), weekday(date)) > 0);
    };
    if (window.start < window.end)
      return opens_on(day) && clock >= window.start && clock < window.end;
    return (opens_on(day) && clock >= window.start) ||
           (opens_on(day - days(1)) && clock < window.end);
  };
  const hours look_ahead(Within(0, 1) * Within(0, 30));
  for (sys_seconds now = base; now < base + days(7); now += 5h) {
    bool expected = false;
    for (sys_seconds time = now; time <= now + look_ahead; time += 1h) expected |= is_open(time);
    RC_ASSERT(internal::FindOpening(window, now, look_ahead, zone).has_value() == expected);
  }
}

RC_GTEST_PROP(FindOpening, GivesOnlyWhatHasNotClosedWhateverTheInput, ()) {
  const auto any = [] { return seconds(*rc::gen::arbitrary<std::int64_t>()); };
  const auto utc = [](local_seconds local) {
    return internal::Instants{sys_seconds(local.time_since_epoch()),
                              sys_seconds(local.time_since_epoch())};
  };
  const sys_seconds now(any());
  const std::optional<internal::Opening> opening =
      internal::FindOpening({.start = any(), .end = any()}, now, any(), utc);
  if (opening) RC_ASSERT(now < opening->closes && opening->opens <= now + internal::kMaxLookAhead);
}

}  // namespace bellows::time_window_property_test
