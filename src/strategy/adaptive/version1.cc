#include "strategy/adaptive/version1.h"

#include <cstddef>
#include <cstdint>

#include "strategy/adaptive/fading.h"

namespace bellows::internal::adaptive {
namespace {

template <typename Field>
void Skip(Archive& archive, std::size_t count) {
  Field field{};
  for (std::size_t i = 0; i < count && archive.status().ok(); ++i) archive(field);
}

// The steps of the last lead time: their number, and for each its age and `doubles` more.
void SkipSteps(Archive& archive, std::size_t doubles) {
  constexpr std::size_t kMostSteps = 36;
  std::size_t steps = 0;
  archive(steps);
  if (archive.Require(steps <= kMostSteps, "the history is too long")) {
    Skip<double>(archive, steps * (1 + doubles));
  }
}

ServiceTime ReadMeter(Archive& archive) {
  bool has_reading = false;
  archive(has_reading);
  if (has_reading) {
    Skip<double>(archive, 2);        // Busy and queued.
    Skip<std::int64_t>(archive, 5);  // The time, two flags and two totals of jobs.
    Skip<double>(archive, 2);        // Two totals of time.
  }
  Skip<double>(archive, 2);  // The last change and the backlog.
  double busy_seconds = 0;
  double ended = 0;
  PersistAmounts(archive, busy_seconds, ended);
  return ServiceTime({.busy_seconds = busy_seconds, .falls = ended, .churn = ended});
}

// Returns the peak of the need.
double ReadForecaster(Archive& archive, Trend::Means& demand) {
  double peak_need = 0;
  Skip<double>(archive, 2);  // Two ages.
  PersistAmounts(archive, peak_need);
  Skip<double>(archive, 3);  // The time since a fit, and two losses.
  archive(demand);
  Skip<FadingMean>(archive, 7);           // Arrival rates and long-run means.
  SkipSteps(archive, 6 + 8 + 3);          // Open forecasts.
  Skip<double>(archive, 8 * 10 + 3 * 5);  // Two regressions, of 8 and 3 inputs.
  Skip<FadingMean>(archive, 2);           // Errors.
  Skip<bool>(archive, 1);                 // Whether the load was predictable.
  return peak_need;
}

Level::Sums ReadMargins(Archive& archive) {
  Skip<double>(archive, 14 * 113 + 1);  // Histograms of errors.
  Skip<double>(archive, 1);             // An age.
  Level::Sums sums;
  PersistAmounts(archive, sums.jobs, sums.roots, sums.squares);
  return sums;
}

void ReadBudget(Archive& archive, Version1& old) {
  PersistAmounts(archive, old.account_age);
  Skip<double>(archive, 1);  // The account's span in seconds.
  archive(old.account);
  Skip<double>(archive, 5);  // Lumps and reviews.
}

}  // namespace

Version1 ReadVersion1(Archive& archive, LeadTime& lead_time) {
  Version1 old;
  archive(lead_time);
  old.service_time = ReadMeter(archive);
  Trend::Means demand;
  const double peak_need = ReadForecaster(archive, demand);
  old.trend = Trend(demand);
  old.level = Level(ReadMargins(archive), Root(peak_need));
  ReadBudget(archive, old);
  SkipSteps(archive, 1);     // Past sizes.
  Skip<int>(archive, 3);     // A flag, and the last range of sizes.
  Skip<double>(archive, 6);  // Timers, and the parts of the last reason.
  return old;
}

}  // namespace bellows::internal::adaptive
