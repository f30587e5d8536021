#include "bellows/sim/shapes.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/option_check.h"
#include "base/split_mix.h"
#include "base/status.h"
#include "bellows/model/time.h"

namespace bellows::sim {
namespace {

Millis ShapePeriod(const ShapeOptions& options) {
  if (options.period) return *options.period;
  if (options.shape == Shape::kDaily) return std::chrono::days(1);
  return options.shape == Shape::kBursts ? std::chrono::hours(1) : options.span;
}

// How far the rate is from the base towards the peak, `periods` after the start.
double ShapeHeight(const ShapeOptions& options, double periods) {
  constexpr double kBurstShare = 0.1;
  const double phase = periods - std::floor(periods);
  switch (options.shape) {
    case Shape::kSteady:
      return 0;
    case Shape::kStep:
      return phase >= 1.0 / 3 && phase < 2.0 / 3 ? 1 : 0;
    case Shape::kRamp:
      return phase;
    case Shape::kDaily:
      return (1 - std::cos(2 * std::numbers::pi * phase)) / 2;
    case Shape::kBursts: {
      internal::SplitMix place(~options.seed + (static_cast<std::uint64_t>(periods) << 20U));
      const double start = place.Uniform() * (1 - kBurstShare);
      return phase >= start && phase < start + kBurstShare ? 1 : 0;
    }
  }
  return 0;
}

}  // namespace

absl::StatusOr<std::vector<Job>> MakeJobs(const ShapeOptions& options) {
  const double base = options.base_jobs_per_second;
  const double peak = options.shape == Shape::kSteady ? base : options.peak_jobs_per_second;
  const double highest = std::max(base, peak);
  const double span = Seconds(options.span).count();
  internal::OptionCheck check("shape");
  check.Between("span", options.span, Millis(1), kMaxSpan)
      .Between("mean_duration", options.mean_duration, Millis(1), std::chrono::days(30))
      .AtLeast("base_jobs_per_second", base, 0)
      .AtLeast("peak_jobs_per_second", options.peak_jobs_per_second, 0);
  if (options.period) check.AtLeast("period", *options.period, Millis(1));
  if (check.status().ok()) check.Between("span x the highest rate", span * highest, 0, kMaxJobs);
  RETURN_IF_ERROR(check.status());

  std::vector<Job> jobs;
  if (highest == 0) return jobs;
  internal::SplitMix random(options.seed);
  const auto exponential = [&] { return -std::log(1 - random.Uniform()); };
  const double period = Seconds(ShapePeriod(options)).count();
  const auto mean_ms = static_cast<double>(options.mean_duration.count());
  // Draws at the highest rate, and keeps each arrival in proportion to the rate at its time.
  double time = 0;
  while ((time += exponential() / highest) < span) {
    const double rate = base + (peak - base) * ShapeHeight(options, time / period);
    if (random.Uniform() * highest >= rate) continue;
    jobs.push_back(
        {.arrival = std::chrono::floor<Millis>(Seconds(time)),
         .duration = std::max(Millis(std::llround(exponential() * mean_ms)), Millis(1))});
  }
  return jobs;
}

}  // namespace bellows::sim
