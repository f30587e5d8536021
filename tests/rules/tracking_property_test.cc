// Invariants of the target tracking, watermark and burst rules.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <bit>
#include <numeric>

#include "bellows/rules/burst.h"
#include "bellows/rules/data_floor.h"
#include "bellows/rules/scaling_behavior.h"
#include "bellows/rules/target_tracking.h"
#include "bellows/rules/watermark.h"

namespace bellows::tracking_property_test {

using std::chrono::seconds;

int Below(int bound) { return *rc::gen::resize(100, rc::gen::inRange(0, bound)); }
std::int64_t AnyLong() { return *rc::gen::resize(100, rc::gen::arbitrary<std::int64_t>()); }
int AnyInt() { return Below(2) == 0 ? Below(20) : static_cast<int>(AnyLong()); }
double AnyDouble() {
  constexpr std::array kEdges = {0.0, -1.0, 1e308, 5e-324, HUGE_VAL, -HUGE_VAL, double{NAN}, 0.5};
  return Below(2) == 0 ? kEdges.at(static_cast<std::size_t>(Below(8)))
                       : std::bit_cast<double>(AnyLong());
}
MetricKind AnyKind() { return static_cast<MetricKind>(Below(4)); }

RC_GTEST_PROP(TrackTarget, HasAnAnswerForAnyInput, ()) {
  std::vector<InstanceSample> samples;
  for (int i = Below(5); i > 0; --i) {
    samples.push_back(
        {static_cast<InstanceSample::Phase>(Below(7)), AnyDouble(), AnyDouble(), AnyInt()});
  }
  const std::optional<MetricWish> tracked =
      TrackTarget({AnyKind(), AnyDouble(), Below(2) * AnyDouble(), {AnyDouble(), AnyDouble()}},
                  {AnyInt(), AnyInt(), AnyDouble(), samples});
  RC_ASSERT(tracked.value_or(MetricWish{}).instances >= 0);
}

RC_GTEST_PROP(TrackTarget, NeverWantsLessForMoreLoad, ()) {
  const TrackingGoal goal = {.kind = AnyKind(), .target = 0.05 * (1 + Below(40))};
  const int size = 1 + Below(50);
  const auto wish = [&](double load) {
    const std::array samples = {InstanceSample{.usage = load, .request = 1, .count = size}};
    return TrackTarget(goal, {size, size, load, samples}).value().instances;
  };
  const double load = Below(4000) / 1000.0;
  RC_ASSERT(wish(load) <= wish(load + Below(1000) / 1000.0));
}

RC_GTEST_PROP(TrackTarget, OnlyDampsAChangeForMissingSamples, ()) {
  const TrackingGoal goal = {.kind = static_cast<MetricKind>(Below(2)), .target = 0.5};
  const int seen = 1 + Below(20);
  const int size = seen + 1 + Below(20);
  const double usage = Below(200) / 100.0;
  const auto wish = [&](std::optional<double> others) {
    const std::array samples = {
        InstanceSample{.usage = usage, .request = 1, .count = seen},
        InstanceSample{.usage = others, .request = 1, .count = size - seen}};
    return TrackTarget(goal, {size, size, {}, samples}).value().instances;
  };
  RC_ASSERT(wish(std::nullopt) >= std::min(size, wish(usage)));
  RC_ASSERT(wish(std::nullopt) <= std::max(size, wish(usage)));
}

RC_GTEST_PROP(TrackTarget, WithAFootprintAsksForWhatTheDataNeedsFromAnySize, ()) {
  const int footprint = Below(900);
  const int size = 1 + Below(30);
  const int each = Below(2000);
  const std::array samples = {InstanceSample{.usage = footprint + each, .count = size}};
  const int wish = TrackTarget({MetricKind::kAverageValue, 1000, 1.0 * footprint, {0, 0}},
                               {size, size, {}, samples})
                       .value()
                       .instances;
  const int room = 1000 - footprint;
  RC_ASSERT(wish * room >= each * size);
  RC_ASSERT((wish - 1) * room <= each * size);
}

RC_GTEST_PROP(DecideTracking, KeepsToBoundsWindowsAndPolicies, ()) {
  const int step = 1 + Below(5);
  const seconds period(1 + Below(60));
  const seconds window(Below(60));
  const TrackingOptions options = {
      .min_instances = 1 + Below(5),
      .max_instances = 6 + Below(40),
      .behavior = ScalingBehavior{.grow = {.policies = {{.value = step, .period = period}}},
                                  .shrink = {.window = window}}};
  struct Past {
    Time time;
    int size;
    int wish;
  };
  std::vector<Past> history;
  TrackingState state;
  int size = options.min_instances;
  for (Time now; history.size() < 20; now += seconds(1 + Below(20))) {
    const std::array<std::optional<int>, 1> wish = {Below(60)};
    history.push_back({now, size, *wish[0]});
    const int next = DecideTracking(options, state, size, wish, now).instances;
    RC_ASSERT(next >= options.min_instances && next <= options.max_instances);
    RC_ASSERT(next <= std::max(size, *wish[0]));
    const auto first = std::find_if(history.begin(), history.end(),
                                    [&](const Past& past) { return now - past.time < period; });
    RC_ASSERT(next <= std::max(size, first->size + step));
    for (const Past& past : history) {
      if (now - past.time < window) RC_ASSERT(next >= std::min(size, past.wish));
    }
    state.NoteChange(now, next - size);
    size = next;
  }
}

RC_GTEST_PROP(DecideTracking, NeverShrinksWithAFailedMetric, ()) {
  const DirectionBehavior any = {
      Duration(AnyLong()),
      static_cast<PolicyChoice>(Below(3)),
      {{static_cast<RatePolicy::Unit>(Below(2)), AnyInt(), Duration(AnyLong())}}};
  TrackingState state = {.started = true};
  state.NoteChange(Time(Duration(AnyLong())), AnyInt());
  const int size = AnyInt();
  const std::array<std::optional<int>, 2> wishes = {AnyInt(), std::nullopt};
  RC_ASSERT(DecideTracking({.min_instances = 0, .behavior = ScalingBehavior{any, any}}, state, size,
                           wishes, Time(Duration(AnyLong())))
                .instances >= size);
}

RC_GTEST_PROP(DecideWatermark, TakesOneSafeStep, ()) {
  const WatermarkInput in = {
      .current_instances = std::max(AnyInt(), 0),
      .fullest = Below(4) == 0 ? AnyDouble() : Below(100) / 100.0,
      .all_read = Below(4) > 0,
      .data_floor_instances = Below(4) > 0 ? std::optional(Below(20)) : std::nullopt,
      .unsettled = Below(4) == 0};
  const int size = DecideWatermark({}, in).instances;
  RC_ASSERT(std::abs(size - in.current_instances) <= (in.unsettled ? 0 : 1));
  if (size >= in.current_instances) return;
  RC_ASSERT(in.all_read && *in.fullest < 0.3);
  RC_ASSERT(size >= std::max(in.data_floor_instances.value(), 1));
}

RC_GTEST_PROP(DecideWatermark, NeverUndoesItsOwnStep, ()) {
  const double low = Below(90) / 100.0;
  const Watermarks marks = {.high = low + (1 + Below(10)) / 100.0, .low = low};
  const double data = Below(800) / 100.0;
  const auto next = [&](int size) {
    return DecideWatermark(marks, {size, data / size, true, 1}).instances;
  };
  for (int size = 1; size < 12; ++size) RC_ASSERT(next(size) == size || next(next(size)) != size);
}

RC_GTEST_PROP(DataFloor, AlwaysKeepsACopy, ()) {
  const DataSet data = {.members = AnyInt(),
                        .owners = AnyInt(),
                        .when_full = static_cast<WhenFull>(Below(3)),
                        .size = AnyLong(),
                        .capacity = AnyLong()};
  RC_ASSERT(DataFloor(data) >= 1);
  RC_ASSERT(std::int64_t{data.members} - DataFloor(data) < std::max(data.owners, 1));
}

RC_GTEST_PROP(SecondWindow, AgreesWithThePlainMean, ()) {
  const int length = 1 + Below(10);
  const int start = Below(40) - 30;
  internal::SecondWindow window;
  std::vector<int> samples;
  for (int second = start; second < start + 25; ++second) {
    samples.push_back(Below(100));
    window.Record(seconds(length), second, samples.back());
    const int count = std::min(length, second - start + 1);
    const double mean = std::accumulate(samples.end() - count, samples.end(), 0.0) / count;
    RC_ASSERT(std::abs(window.Mean(second).value() - mean) <= 1e-6);
  }
}

RC_GTEST_PROP(DecideBurst, KeepsToItsRatesAndNeverShrinksInPanic, ()) {
  const BurstRuleOptions options = {
      .target = 10, .stable_window = seconds(6), .panic_window = seconds(2), .max_grow_rate = 3};
  BurstState state;
  int size = 1 + Below(10);
  StartBurst(state, size, Time());
  for (Time now; now < Time(seconds(30)); now += seconds(1)) {
    RecordBurstLoad(options, state, Below(8) == 0 ? Below(1000) : Below(50), now);
    const int next = DecideBurst(options, state, size, now).value().instances;
    RC_ASSERT(next >= (state.panicking() ? size : size / 2));
    RC_ASSERT(next <= 3 * std::max(size, 1));
    size = next;
  }
}

RC_GTEST_PROP(DecideBurst, HasAnAnswerForAnyInput, ()) {
  const BurstRuleOptions options = {
      AnyDouble(), Duration(AnyLong()), Duration(AnyLong()), AnyDouble(),
      AnyDouble(), AnyDouble(),         Duration(AnyLong()), AnyInt()};
  BurstState state;
  for (const Time now : {Time::min(), Time(Duration(AnyLong())), Time::max()}) {
    RecordBurstLoad(options, state, AnyDouble(), now);
    RC_ASSERT(DecideBurst(options, state, AnyInt(), now).value_or(BurstStep{}).instances >= 0);
  }
}

TEST(DataFloor, FollowsTheLayout) {
  static_assert(DataFloor({.members = 5, .owners = 2}) == 4);
  EXPECT_EQ(DataFloor({.members = 5, .owners = 1}), 5);
  EXPECT_EQ(DataFloor({.members = 2, .owners = 3}), 1);
  EXPECT_EQ(DataFloor({.layout = DataLayout::kReplicated, .members = 5}), 1);
  EXPECT_EQ(DataFloor({.layout = DataLayout::kLocal, .members = 5}), 1);
  EXPECT_EQ(DataFloor({.layout = DataLayout::kInvalidated, .members = 5, .owners = 3}), 5);
}

TEST(DataFloor, CountsWhatABoundedSetHolds) {
  const DataSet evicting = {
      .members = 4, .owners = 3, .when_full = WhenFull::kEvict, .size = 90, .capacity = 100};
  DataSet refusing = evicting;
  refusing.when_full = WhenFull::kRefuse;
  EXPECT_EQ(DataFloor(evicting), 3);
  EXPECT_EQ(DataFloor(refusing), 2);
  EXPECT_EQ(DataFloor(std::array{refusing, evicting}), 3);
  refusing.capacity = 0;
  EXPECT_EQ(DataFloor(refusing), 4);
}

}  // namespace bellows::tracking_property_test
