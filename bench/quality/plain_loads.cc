#include "bench/quality/plain_loads.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <optional>
#include <sstream>
#include <utility>

#include "base/split_mix.h"
#include "bellows/sim/trace.h"
#include "bench/quality/plain_shapes.h"

namespace bellows::quality {
namespace {

using namespace std::chrono_literals;
using internal::SplitMix;
using std::chrono::seconds;

template <typename T>
T DrawOneOf(const std::vector<T>& choices, SplitMix& random) {
  return choices[random.Next() % choices.size()];
}

// Evenly on a logarithmic scale.
double DrawBetween(double least, double most, SplitMix& random) {
  return least * std::pow(most / least, random.Uniform());
}

seconds WholeSeconds(Seconds time) { return std::max(std::chrono::round<seconds>(time), 1s); }

// From 4 to 30 rounds a boot.
seconds DrawInterval(seconds boot, SplitMix& random) {
  std::vector<seconds> choices = {1s, 5s, 15s};
  std::erase_if(choices, [&](seconds each) { return boot < 4 * each || boot > 30 * each; });
  return DrawOneOf(choices, random);
}

// Counts the arrivals of every ten seconds, and leaves the jobs to the reader of such traces.
absl::StatusOr<std::vector<sim::Job>> DrawJobs(const PlainShape& shape, double jobs_per_second,
                                               const sim::ServiceLaw& service, SplitMix random) {
  constexpr seconds kRow = 10s;
  std::stringstream table;
  table << "time,arrivals\n";
  double expected = 0;
  double next_arrival = DrawExponential(random);
  for (seconds time{}; time < shape.span; time += kRow) {
    expected += jobs_per_second * Seconds(kRow).count() * shape.level(time);
    int arrivals = 0;
    for (; next_arrival < expected; ++arrivals) next_arrival += DrawExponential(random);
    table << time.count() << ',' << arrivals << '\n';
  }
  absl::StatusOr<sim::Trace> trace = sim::ReadTrace(
      table, shape.name, {.service = service, .seed = random.Next(), .keep_time_origin = true});
  if (!trace.ok()) return trace.status();
  return std::move(trace->jobs);
}

// Unset if the pool that was drawn is outside the limits.
std::optional<Workload> DrawWorkload(std::size_t shape_index, const PlainOptions& limits,
                                     SplitMix& random) {
  const auto boot = DrawOneOf<seconds>({20s, 60s, 120s, 300s}, random);
  const int slots = DrawOneOf<int>({1, 1, 2, 4, 8, 16}, random);
  const double instances = DrawBetween(2, 300, random);
  const seconds duration = WholeSeconds(boot * DrawBetween(1.0 / 30, 30, random));
  const seconds interval = DrawInterval(boot, random);
  const PlainShape shape = DrawPlainShapes(boot, random)[shape_index];

  const double jobs_per_second = instances * slots / Seconds(duration).count();
  const std::int64_t jobs = std::llround(jobs_per_second * Seconds(shape.span).count());
  if (jobs < limits.least_jobs || jobs > limits.most_jobs) return std::nullopt;
  if (shape.span / interval > limits.most_rounds) return std::nullopt;

  const seconds wait = WholeSeconds(boot * DrawOneOf<double>({0.05, 0.15, 0.5, 2}, random));
  const auto late_share = DrawOneOf<double>({0.01, 0.01, 0.02, 0.05}, random);
  const sim::ServiceLaw service = {.mean = duration, .factors = DrawOneOf<int>({1, 2, 3}, random)};
  const std::uint64_t seed = random.Next();
  return Workload{
      .options = {.pool = {.min_instances = 1,
                           .max_instances = static_cast<int>(std::ceil(8 * instances + 20)),
                           .slots_per_instance = slots,
                           .interval = interval},
                  .boot_time = boot,
                  .objective = {.wait = wait, .late_share = late_share},
                  .warm_up = shape.span / 5,
                  .seed = seed},
      .make_jobs = [=] { return DrawJobs(shape, jobs_per_second, service, SplitMix(seed)); }};
}

}  // namespace

absl::StatusOr<std::vector<Workload>> PlainLoads(const PlainOptions& options) {
  constexpr int kMostDraws = 10'000;
  SplitMix seeds(options.seed);
  const std::vector<PlainShape> shapes = DrawPlainShapes(1min, seeds);
  std::vector<Workload> workloads;
  for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
    // A stream for each shape, so that asking for more pools only adds to the loads.
    SplitMix random(seeds.Next());
    for (int pool = 0; pool < options.pools_per_shape; ++pool) {
      std::optional<Workload> workload;
      for (int draws = 0; !workload && draws < kMostDraws; ++draws) {
        workload = DrawWorkload(shape, options, random);
      }
      if (!workload) {
        return absl::InvalidArgumentError(
            fmt::format("no {} load has {} to {} jobs and at most {} rounds", shapes[shape].name,
                        options.least_jobs, options.most_jobs, options.most_rounds));
      }
      workload->name = fmt::format("{}_{}", shapes[shape].name, pool);
      workloads.push_back(*std::move(workload));
    }
  }
  return workloads;
}

}  // namespace bellows::quality
