#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <array>
#include <vector>

#include "bellows/rules/vertex_scaling.h"

namespace bellows::dataflow_property_test {

using std::chrono::seconds;

int Within(int least, int most) { return *rc::gen::resize(100, rc::gen::inRange(least, most + 1)); }

double WildRate() {
  constexpr std::array<double, 8> kWild = {0,     -1,     1e-300,       1e300,
                                           0.001, 1000.5, kUnknownRate, internal::kEndlessRate};
  return kWild.at(static_cast<std::size_t>(Within(0, 7)));
}

VertexInput UsualVertex() {
  return {.current = Within(1, 200),
          .key_groups = 720,
          .partitions = Within(0, 1) * Within(1, 300),
          .keyed = Within(0, 1) == 1,
          .rates = {1.0 * Within(100, 9000), 1.0 * Within(0, 9000), 1.0 * Within(0, 500)}};
}

RC_GTEST_PROP(ScaleVertex, KeepsToItsBoundsWhateverTheRates, ()) {
  const VertexOptions options{.max_shrink_share = WildRate(),
                              .min_parallelism = Within(1, 10),
                              .max_parallelism = Within(10, 300),
                              .alignment = static_cast<AlignmentMode>(Within(0, 6)),
                              .scalability_changes = Within(0, 2),
                              .min_scalability = WildRate()};
  VertexInput in = UsualVertex();
  const std::array<VertexChange, 1> history = {
      {{Within(0, 9), in.current, WildRate(), WildRate()}}};
  in.history = history;
  in.rates = {WildRate(), WildRate(), WildRate()};
  const VertexStep step = ScaleVertex(options, in);
  RC_ASSERT(step.parallelism >= std::min(in.current, options.min_parallelism));
  RC_ASSERT(step.parallelism <= std::max(in.current, options.max_parallelism));
  RC_ASSERT(step.known || step.parallelism == in.current);
  RC_ASSERT(!step.outside || step.parallelism != in.current);
}

RC_GTEST_PROP(ScaleVertex, GivesTheFewestTasksThatReachTheCapacity, ()) {
  VertexInput in = UsualVertex();
  in.key_groups = 1'000'000;
  const int tasks =
      ScaleVertex(
          {.max_shrink_share = 1, .max_parallelism = 1'000'000, .alignment = AlignmentMode::kOff},
          in)
          .parallelism;
  const double per_task = in.rates.true_rate / in.current;
  const double needed = in.rates.catch_up_rate + in.rates.target_rate * (1 / 0.7 + 300.0 / 1800);
  RC_ASSERT(tasks * per_task >= needed - 0.51);
  RC_ASSERT(tasks == 1 || (tasks - 1) * per_task <= needed + 0.51);
}

RC_GTEST_PROP(ScaleVertex, NeverWantsFewerTasksForMoreLoad, ()) {
  VertexInput in = UsualVertex();
  const int before = ScaleVertex({}, in).wanted_parallelism;
  in.rates.target_rate += Within(0, 3000);
  in.rates.catch_up_rate += Within(0, 3000);
  RC_ASSERT(ScaleVertex({}, in).wanted_parallelism >= before);
}

RC_GTEST_PROP(ShrinkDelay, GivesTheLargestWishOfAWholeDelayOfWantingLess, ()) {
  constexpr int kCurrent = 20;
  const seconds length(Within(1, 100));
  internal::ShrinkDelay delay;
  std::vector<std::pair<Time, int>> wishes;
  Time now;
  for (int round = 0; round < 40; ++round) {
    now += seconds(Within(0, 20));
    const int wish = Within(1, kCurrent + 1);
    wishes.emplace_back(now, wish);
    if (wish >= kCurrent) wishes.clear();
    int expected = wishes.empty() || now - wishes[0].first >= length ? wish : kCurrent;
    for (const auto& [time, earlier] : wishes) {
      if (now - time <= length) expected = std::max(expected, earlier);
    }
    const VertexStep step{.parallelism = wish, .known = true};
    RC_ASSERT(delay.Next(length, kCurrent, step, now).parallelism == expected);
  }
}

RC_GTEST_PROP(RoundRate, RoundsTheDecimalFormHalfUpAndNeverToZero, ()) {
  const std::int64_t ten_thousandths = Within(1, 1'000'000'000) / Within(1, 100'000) + 1;
  const double rate = static_cast<double>(ten_thousandths) / 10'000;
  const std::int64_t thousandths = (ten_thousandths + 5) / 10;
  RC_ASSERT(internal::RoundRate(rate) ==
            (thousandths == 0 ? rate : static_cast<double>(thousandths) / 1000));
  RC_ASSERT(internal::RoundRate(-rate) == -internal::RoundRate(rate));
}

RC_GTEST_PROP(SourceTargetRate, IsTheRateOfArrivalsWhicheverSamplesAreMissing, ()) {
  const int arrivals = Within(0, 1000);
  const int taken = Within(0, 1000);
  internal::SampleSeries records;
  internal::SampleSeries lag;
  for (int second = 0; second < 10; ++second) {
    const auto or_missing = [&](int value) {
      return second % 4 == 0 || Within(0, 1) == 0 ? value : kUnknownRate;
    };
    records.Add(Time(seconds(second)), or_missing(taken * second));
    lag.Add(Time(seconds(second)), or_missing(10'000 + (arrivals - taken) * second));
  }
  RC_ASSERT(internal::SourceTargetRate(records.slope(), lag) == arrivals);
}

}  // namespace bellows::dataflow_property_test
