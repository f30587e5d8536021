// What the adaptive strategy saves: after hostile input, damaged, and as version 1 wrote it.

#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "base/split_mix.h"
#include "bellows/strategy/adaptive.h"
#include "bellows/strategy/archive.h"
#include "strategy/adaptive/version1.h"

namespace bellows::adaptive_state_test {

using namespace std::chrono_literals;

// Rounds whose numbers are of any sign and magnitude.
void Abuse(Strategy& strategy, internal::SplitMix& random, int rounds) {
  const auto any = [&] { return static_cast<std::int64_t>(random.Next()) >> (random.Next() % 64); };
  const auto count = [&] { return static_cast<int>(random.Next() % 50); };
  const auto time = [&] { return Seconds(random.Next() % 9 == 0 ? std::nan("") : 1e3 * count()); };
  Context context = {.max_instances = 100, .slots_per_instance = 4};
  for (int round = 0; round < rounds; ++round) {
    context.now.steady = After(context.now.steady, Duration(any() / 1'000'000));
    context.ready_instances = count();
    context.booting_instances = count();
    context.current_instances = context.ready_instances + context.booting_instances;
    context.capacity_slots = std::int64_t{4} * context.current_instances;
    Load load = {.busy_slots = count(), .queued = round % 7 == 0 ? any() : count()};
    if (round % 3 > 0) load.totals = {any(), any(), any(), any(), time(), time()};
    ASSERT_GE(strategy.Propose({.load = load}, context).instances, 0);
  }
}

std::string Saved(Strategy& strategy) {
  Archive archive;
  strategy.Persist(archive);
  return archive.bytes();
}

absl::Status Restore(Strategy& strategy, const std::string& bytes) {
  Archive archive(bytes);
  strategy.Persist(archive);
  return archive.status();
}

// Restoring refuses numbers that are not finite, so this also shows that none has crept in.
TEST(Adaptive, ItsStateStaysSmallAndSoundOnAnyInput) {
  const std::vector<AdaptiveOptions> all_options = {
      {}, {{.wait = 0s, .late_share = 0}, 0s}, {{Duration::max(), 1}, Duration::max()}};
  internal::SplitMix random(1);
  for (const AdaptiveOptions& options : all_options) {
    const StrategyPtr strategy = Adaptive(options);
    Abuse(*strategy, random, 700);
    const std::string saved = Saved(*strategy);
    EXPECT_LT(saved.size(), 128 * 1024);

    const StrategyPtr used = Adaptive(options);
    Abuse(*used, random, 50);
    ASSERT_EQ(Restore(*used, saved), absl::OkStatus());
    EXPECT_EQ(Saved(*used), saved);
  }
}

TEST(Adaptive, RunsOnOrRefusesDamagedState) {
  internal::SplitMix random(2);
  const StrategyPtr original = Adaptive();
  Abuse(*original, random, 300);
  const std::string saved = Saved(*original);
  int refused = 0;
  for (int attempt = 0; attempt < 40; ++attempt) {
    std::string damaged = saved;
    damaged[random.Next() % damaged.size()] = static_cast<char>(random.Next());
    const StrategyPtr strategy = Adaptive();
    if (!Restore(*strategy, damaged).ok()) ++refused;
    Abuse(*strategy, random, 20);
  }
  EXPECT_GT(refused, 0);
}

// Saved by 1.0.0 after six hours of two jobs a second, of 20 s each, and one batch of 100. The pool
// had four slots an instance and boots of 100 s, which the strategy was not told.
std::string Version1Bytes() {
  std::ifstream file(BELLOWS_SOURCE_DIR "/tests/compat/state/1.0.0/adaptive-alone.bytes",
                     std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST(AdaptiveVersion1, KeepsBootTimeServiceTimeAndLevel) {
  using namespace internal::adaptive;
  const std::string bytes = Version1Bytes();
  Archive archive(bytes);
  ASSERT_EQ(archive.Begin("adaptive", 2), 1);
  LeadTime lead_time(std::nullopt);
  const Version1 old = ReadVersion1(archive, lead_time);
  ASSERT_EQ(archive.status(), absl::OkStatus());
  EXPECT_TRUE(archive.unread().empty());
  EXPECT_NEAR(lead_time.boot().count(), 100, 5);
  EXPECT_NEAR(old.service_time.value(100s).count(), 20, 0.1);
  EXPECT_NEAR(old.trend.demand(Trend::kLongRun), 40, 1);
  EXPECT_NEAR(Square(old.level.mean()), 36, 4);
}

TEST(AdaptiveVersion1, GoesOnWithItsBudgetAndForecastAndThenSavesAsVersion2) {
  const StrategyPtr strategy = Adaptive();
  ASSERT_EQ(Restore(*strategy, Version1Bytes()), absl::OkStatus());
  Context context = {.after_gap = true, .slots_per_instance = 4};
  Load load = {.busy_slots = 40, .totals = LoadTotals{.arrivals = 40}};
  const auto status = [&](Strategy& asked) {
    return asked.Propose({.load = load}, context).objective.value();
  };
  EXPECT_NEAR(status(*strategy).budget_left.value(), -0.197213, 1e-4) << "as 1.0.0 last said";
  context.after_gap = false;
  context.now.steady += 15s;
  load.totals = LoadTotals{.arrivals = 70};
  EXPECT_NEAR(status(*strategy).forecast_slots.value(), 40, 4);

  const StrategyPtr next = Adaptive();
  ASSERT_EQ(Restore(*next, Saved(*strategy)), absl::OkStatus());
  EXPECT_EQ(status(*next), status(*strategy));
}

TEST(AdaptiveVersion1, IsRefusedIfCutShort) {
  const std::string bytes = Version1Bytes();
  for (std::size_t size = 0; size < bytes.size(); size += 397) {
    EXPECT_FALSE(Restore(*Adaptive(), bytes.substr(0, size)).ok()) << size;
  }
}

}  // namespace bellows::adaptive_state_test
