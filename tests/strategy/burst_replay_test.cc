#include "strategy/burst_replay.h"

#include <gtest/gtest.h>

#include <array>
#include <limits>
#include <random>
#include <tuple>

namespace bellows::internal::burst_replay_test {

using namespace std::chrono_literals;

void ReplayEverySecond(const BurstRuleOptions& options, BurstState& state, const SteadyRun& run,
                       int ready, BurstStep& step) {
  for (std::int64_t second = run.first_second; second <= run.last_second; ++second) {
    const Time now = StartOfSecond(second);
    RecordBurstLoad(options, state, second == run.first_second ? run.first_load : run.load, now);
    if (second % 2 != 0) continue;
    step = DecideBurst(options, state, ready, now).value_or(step);
    ready = std::min(ready, step.instances);
  }
}

auto Outcome(const BurstState& state, const BurstStep& step) {
  return std::tuple(step.instances, step.wanted_instances, step.held_by, state.panic_at,
                    state.peak_instances, state.answers.peak());
}

TEST(BurstReplay, GivesTheAnswersOfEverySecond) {
  for (unsigned seed = 1; seed <= 400; ++seed) {
    std::mt19937 random(seed);
    const auto pick = [&]<typename T>(std::initializer_list<T> values) {
      return values.begin()[random() % values.size()];
    };
    const BurstRuleOptions options = {.target = pick({1.0, 2.8, 70.0}),
                                      .stable_window = pick({6s, 21s, 60s}),
                                      .panic_window = pick({1s, 3s, 6s}),
                                      .panic_threshold = pick({1.1, 2.0, 10.0}),
                                      .max_grow_rate = pick({1.2, 1000.0}),
                                      .max_shrink_rate = pick({1.05, 2.0, 50.0}),
                                      .shrink_delay = pick({0s, 0s, 7s, 90s}),
                                      .activation_instances = pick({1, 1, 4})};
    std::array<BurstState, 2> states;
    std::array<BurstStep, 2> steps;
    SteadyRun run = {.last_second = pick({-1001, 0})};
    int ready = pick({0, 1, 30});
    for (BurstState& state : states) StartBurst(state, ready, StartOfSecond(run.last_second));
    double level = 50;
    for (int round = 0; round < 100; ++round) {
      if (random() % 8 == 0) level = pick({0.0, 1.0, 20.0, 300.0, 5000.0, 1e17});
      const double load = level * (0.7 + static_cast<double>(random() % 61) / 100);
      run.first_second = run.last_second + pick({1, 1, 1, 1, 1, 1, 1, 1, 4, 200});
      run.last_second = run.first_second + pick({0, 1, 4, 14, 14, 29, 59, 130});
      run.first_load = pick({load, run.load});
      run.load = random() % 50 == 0 ? std::numeric_limits<double>::infinity() : load;
      ReplayBurst(options, states[0], run, ready, steps[0]);
      ReplayEverySecond(options, states[1], run, ready, steps[1]);
      ASSERT_EQ(Outcome(states[0], steps[0]), Outcome(states[1], steps[1]))
          << "seed " << seed << ", round " << round;
      // The sums are taken in another order.
      ASSERT_NEAR(steps[0].slow_load, steps[1].slow_load, 1.5e-6 + 1e-12 * steps[1].slow_load);
      ASSERT_NEAR(steps[0].fast_load, steps[1].fast_load, 1.5e-6 + 1e-12 * steps[1].fast_load);
      // The pool follows, lags, or is held at a minimum.
      const int wanted = steps[0].instances;
      ready = pick({wanted, wanted, ready, std::max(wanted, 40)});
    }
  }
}

}  // namespace bellows::internal::burst_replay_test
