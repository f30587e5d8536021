#include "bellows/sim/simulator.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/split_mix.h"
#include "sim/engine/small_pool.h"

namespace bellows::simulator_test {

using namespace std::chrono_literals;
using sim::Job;
using sim::Millis;
using small_pool::Script;
using small_pool::SmallPool;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Simulator, ScoresAQueue) {
  const std::vector<Job> jobs = {{0s, 2s}, {0s, 1ms}, {0s, 999ms}, {5s, 1s}};
  const sim::Score score = sim::Simulate(jobs, Fixed(1), SmallPool(1)).value();
  EXPECT_THAT(score.waits, ElementsAre(0s, 2s, 2001ms, 0s));
  EXPECT_EQ(score.late_jobs, 1) << "a wait of exactly the objective is on time";
  EXPECT_TRUE(score.met);
  EXPECT_EQ(score.end, 6s);
  EXPECT_DOUBLE_EQ(score.cost_over_bound(), 1.5);
  EXPECT_EQ(score.wait, (sim::WaitPercentiles{0s, 2001ms, 2001ms, 2001ms, 2001ms}));
}

TEST(Simulator, TheAllowedShareIsExact) {
  sim::Options options = SmallPool(71);
  options.objective = {.wait = 0s, .late_share = 0.29};
  const std::vector<Job> jobs(100, {0s, 1s});
  EXPECT_TRUE(sim::Simulate(jobs, Fixed(71), options)->met);
  options.initial_instances = 70;
  EXPECT_FALSE(sim::Simulate(jobs, Fixed(70), options)->met);
}

TEST(Simulator, PaysForBootsAndDrains) {
  // The second instance boots from 0s to 3s, and drains from 4s to 8s.
  const std::vector<Job> jobs = {{0s, 10s}, {0s, 5s}, {9s, 1s}};
  const sim::Score score = sim::Simulate(jobs, Script({2, 2, 2, 2, 1}), SmallPool(1)).value();
  EXPECT_THAT(score.waits, ElementsAre(0s, 3s, 1s));
  EXPECT_EQ(score.cost, 11s + 8s);
  EXPECT_EQ(score.launches, 1);
}

TEST(Simulator, StartsWithTwiceTheLoadOfTheWarmUpAndDoesNotScoreIt) {
  sim::Options options = SmallPool(0, 2);
  options.initial_instances.reset();
  options.warm_up = 10s;
  const std::vector<Job> jobs = {{0s, 9s}, {0s, 9s}, {1s, 3s}, {10s, 4s}};
  const auto hold = [](const Snapshot&, const Context&) { return Proposal::Abstain(); };
  const sim::Score score = sim::Simulate(jobs, MakeStrategy(hold), options).value();
  EXPECT_EQ(score.scored_jobs, 1);
  EXPECT_EQ(score.work, 4s);
  EXPECT_EQ(score.cost, 3 * 4s);
}

TEST(Simulator, ShowsTheStrategyAndTheObserverTheSameRound) {
  sim::Options options = SmallPool(1, 2);
  std::vector<sim::Round> rounds;
  options.on_round = [&](const sim::Round& round) { rounds.push_back(round); };
  Snapshot seen;
  Now when;
  const auto watch = [&](const Snapshot& snapshot, const Context& context) {
    if (rounds.size() == 2) std::tie(seen, when) = std::pair(snapshot, context.now);
    return Proposal::Size(3);
  };
  const std::vector<Job> jobs = {{0s, 1s}, {0s, 9s}, {500ms, 9s}, {500ms, 9s}};
  ASSERT_TRUE(sim::Simulate(jobs, MakeStrategy(watch), options).ok());

  EXPECT_EQ(when.wall, options.start + 2s);
  EXPECT_EQ(seen.requested_instances, 3);
  EXPECT_EQ(seen.ready_instances, 1);
  EXPECT_EQ(seen.signals.at(0).value, 1);
  for (const Load& load : {seen.load.value(), rounds.at(2).load}) {
    EXPECT_EQ(load.busy_slots, 2);
    EXPECT_EQ(load.queued, 1);
    EXPECT_EQ(load.busy_instances, 1);
    EXPECT_EQ(load.oldest_wait, 1500ms);
    EXPECT_EQ(load.totals->arrivals, 4);
    EXPECT_EQ(load.totals->starts, 3);
    EXPECT_EQ(load.totals->completions, 1);
    EXPECT_EQ(load.totals->busy_time, 4s);
    EXPECT_EQ(load.totals->queued_time, 2s);
  }
  EXPECT_EQ(rounds[2].booting_instances, 2);
  EXPECT_TRUE(rounds[0].decision.grows());
}

TEST(Simulator, ThePlannersGuardsApply) {
  sim::Options options = SmallPool(1);
  options.pool.max_instances = 4;
  EXPECT_EQ(sim::Simulate(std::vector<Job>{{0s, 9s}}, Fixed(50), options)->launches, 3);
}

TEST(Simulator, NoJobsCostNothing) {
  EXPECT_EQ(sim::Simulate({}, Fixed(1), SmallPool(1)).value(), sim::Score{});
}

std::string Refusal(const std::vector<Job>& jobs, const sim::Options& options, int size = 1) {
  return sim::Simulate(jobs, Fixed(size), options).status().ToString();
}

TEST(Simulator, RefusesWhatItCannotRun) {
  const sim::Options pool = SmallPool(1);
  EXPECT_THAT(Refusal({{2s, 1s}, {1s, 1s}}, pool), HasSubstr("job 1 arrives at 1000 ms"));
  EXPECT_THAT(Refusal({{-1s, 1s}}, pool), HasSubstr("job 0 arrives at -1000 ms"));
  EXPECT_THAT(Refusal({{0s, 0s}}, pool), HasSubstr("at least 1 ms"));
  EXPECT_THAT(Refusal({{Millis::max(), Millis::max()}}, pool), HasSubstr("over 3660 days"));
  EXPECT_THAT(Refusal({{0s, 48h}}, {.pool = {.interval = 1ms}}), HasSubstr("longer interval"));
  EXPECT_THAT(Refusal({}, {.pool = {.interval = 1500us}}), HasSubstr("whole milliseconds"));
  EXPECT_THAT(Refusal({}, {.boot_time = -1s}), HasSubstr("boot_time is -1s"));
  EXPECT_THAT(Refusal({}, {.objective = {.late_share = 2}}), HasSubstr("late_share is 2"));
  EXPECT_THAT(Refusal({}, {.metric_lag = -1s}), HasSubstr("metric_lag is -1s"));
  EXPECT_THAT(Refusal({}, {.metric_lag = 2h}), HasSubstr("metric_lag is 7200s"));
  EXPECT_THAT(Refusal({}, {.boot_spread = 1.5}), HasSubstr("boot_spread is 1.5"));
  EXPECT_THAT(Refusal({}, {.failed_launch_share = 1}), HasSubstr("failed_launch_share is 1"));
  EXPECT_THAT(Refusal({}, pool, -1), HasSubstr("fixed: instances is -1"));
  EXPECT_THAT(Refusal({{0s, 1s}}, {.pool = {.interval = 1h}}, 0),
              HasSubstr("the last 1 jobs never get an instance"));
}

// The rules of simulator.h taken literally, one millisecond at a time.
class SlowPool {
 public:
  SlowPool(const std::vector<Job>& jobs, const sim::Options& options)
      : jobs_(jobs),
        options_(options),
        machines_(static_cast<std::size_t>(options.initial_instances.value())) {}

  sim::Score Run(const std::vector<int>& sizes) {
    for (std::size_t round = 0;; ++now_) {
      for (Machine& machine : machines_) std::erase(machine.ends, now_);
      Release();
      const auto idle = [](const Machine& machine) { return machine.ends.empty(); };
      if (score_.waits.size() == jobs_.size() && std::ranges::all_of(machines_, idle)) break;
      for (Machine& machine : machines_) Fill(machine);
      if (now_ % options_.pool.interval == 0s) Resize(sizes[std::min(round++, sizes.size() - 1)]);
      if (now_ >= options_.warm_up) score_.cost += Millis(machines_.size());
    }
    return score_;
  }

 private:
  struct Machine {
    Millis ready_at{};
    bool draining = false;
    std::vector<Millis> ends{};
  };

  void Fill(Machine& machine) {
    while (!machine.draining && machine.ready_at <= now_ && score_.waits.size() < jobs_.size() &&
           std::ssize(machine.ends) < options_.pool.slots_per_instance) {
      const Job& job = jobs_[score_.waits.size()];
      if (job.arrival > now_) return;
      machine.ends.push_back(now_ + job.duration);
      score_.waits.push_back(now_ - job.arrival);
    }
  }

  void Resize(int wanted) {
    auto size = std::ranges::count(machines_, false, &Machine::draining);
    for (; size < wanted; ++size) {
      machines_.push_back({.ready_at = now_ + options_.boot_time});
      if (now_ >= options_.warm_up) ++score_.launches;
    }
    for (; size > wanted; --size) {
      std::ranges::min_element(machines_.rbegin(), machines_.rend(), {}, [&](const Machine& each) {
        return std::tuple(each.draining, each.ready_at <= now_, each.ends.size());
      })->draining = true;
    }
    Release();
  }

  void Release() {
    std::erase_if(machines_,
                  [](const Machine& each) { return each.draining && each.ends.empty(); });
  }

  const std::vector<Job>& jobs_;
  const sim::Options& options_;
  std::vector<Machine> machines_;
  Millis now_{};
  sim::Score score_;
};

TEST(Simulator, AgreesWithTheRulesTakenLiterally) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    internal::SplitMix random(seed);
    const auto from_one_to = [&](int most) {
      return 1 + static_cast<int>(random.Uniform() * most);
    };
    // Some pools span several words of the simulator's bit set.
    const int scale = seed % 10 == 0 ? 150 : 6;
    std::vector<Job> jobs(static_cast<std::size_t>(scale) * 10);
    for (Job& job : jobs) job = {Millis(from_one_to(100) - 1), Millis(from_one_to(20))};
    std::ranges::sort(jobs, {}, &Job::arrival);
    std::vector<int> sizes(40);
    for (int& size : sizes) size = from_one_to(scale);
    const sim::Options options{.pool = {.max_instances = scale,
                                        .slots_per_instance = from_one_to(3),
                                        .interval = Millis(from_one_to(6))},
                               .boot_time = Millis(from_one_to(9) - 1),
                               .warm_up = Millis(from_one_to(30)),
                               .initial_instances = from_one_to(scale),
                               .keep_waits = true};

    const sim::Score fast = sim::Simulate(jobs, Script(sizes), options).value();
    const sim::Score slow = SlowPool(jobs, options).Run(sizes);
    EXPECT_EQ(fast.waits, slow.waits) << "seed " << seed;
    EXPECT_EQ(fast.cost, slow.cost) << "seed " << seed;
    EXPECT_EQ(fast.launches, slow.launches) << "seed " << seed;

    std::vector<Millis> scored(slow.waits.end() - fast.scored_jobs, slow.waits.end());
    std::ranges::sort(scored);
    EXPECT_EQ(fast.wait.p50, scored[(scored.size() - 1) / 2]) << "seed " << seed;
    EXPECT_EQ(fast.wait.p90, scored[(scored.size() * 9 - 1) / 10]) << "seed " << seed;
    EXPECT_EQ(fast.wait.max, scored.back()) << "seed " << seed;
  }
}

}  // namespace bellows::simulator_test
