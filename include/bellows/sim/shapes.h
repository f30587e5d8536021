// Synthetic load for tests and demos:
//
//   absl::StatusOr<std::vector<sim::Job>> jobs = sim::MakeJobs({.shape = sim::Shape::kBursts});
//
// Arrivals are a Poisson process whose rate follows the shape, and durations are exponential. The
// same options give the same jobs. Threads: pure functions.

#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "bellows/sim/job.h"

namespace bellows::sim {

enum class Shape : std::uint8_t {
  kSteady,  // The base rate throughout.
  kStep,    // The base rate, the peak rate for the middle third of each period, the base again.
  kRamp,    // Straight from the base rate to the peak rate over each period.
  kDaily,   // A sine wave from the base rate to the peak rate and back in each period.
  kBursts,  // The base rate, and the peak rate for a tenth of each period, at a random place in it.
};

struct ShapeOptions {
  Shape shape = Shape::kDaily;
  // Jobs arrive from time 0 until this.
  Millis span = std::chrono::hours(24);
  // Unset: a day for kDaily, an hour for kBursts, and otherwise the whole span.
  std::optional<Millis> period{};
  double base_jobs_per_second = 0.2;
  double peak_jobs_per_second = 1;
  Millis mean_duration = std::chrono::seconds(30);
  std::uint64_t seed = 1;
};

// The jobs, in order of arrival.
absl::StatusOr<std::vector<Job>> MakeJobs(const ShapeOptions& options = {});

}  // namespace bellows::sim
