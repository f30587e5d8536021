// From what is known of the need to a size that covers it often enough: two ways, and their limits.

#pragma once

#include <array>
#include <cstddef>

#include "bellows/model/time.h"
#include "bellows/strategy/archive.h"
#include "strategy/adaptive/forecast.h"
#include "strategy/adaptive/meter.h"

namespace bellows::internal::adaptive {

// The sizes that are not worth a change, in instances.
struct SizeRange {
  void Persist(Archive& archive) { archive(least, most); }

  int least = 0;
  int most = 0;
};

// What a late job is worth, in service times of one slot. `wait_leads` is the allowed wait in lead
// times, and `pressure` is the budget's.
double LatenessPrice(const Outlook& outlook, double late_share, double pressure, double wait_leads);

// No margin leaves the pool too small for its lasting demand, or reaches far beyond any need seen.
SizeRange MarginLimits(const Sample& sample, const Outlook& outlook, double late_share,
                       Seconds wait, int slots_per_instance);

// For load that can be forecast. Keeps the distribution of past errors, weighted by the work that
// met them, and chooses the slots c that minimise
//
//   c + price x (work per unit of time that arrives while the need is above c)
//
// There is one distribution for each level of the forecast. So a pool whose quiet spells end
// without warning learns a floor, and one whose peaks are smooth learns to run them lean.
class ForecastMargin {
 public:
  void Learn(const Outcome& outcome);
  SizeRange Choose(const Forecast& forecast, double price, int slots_per_instance) const;

  void Persist(Archive& archive);

  static constexpr std::size_t kLevels = 14;
  static constexpr std::size_t kErrorBins = 112;

 private:
  struct Level {
    void Persist(Archive& archive);

    // The work in each bin, per slot of its need, and the time over which it came.
    std::array<double, kErrorBins> work{};
    double leads = 0;
  };

  std::array<Level, kLevels> levels_{};
  double since_fading_ = 0;
};

// For load that cannot: the one size that would have left a given share of recent jobs late, taking
// the root of the need that they met as normally distributed.
class SteadyMargin {
 public:
  void Learn(const Sample& sample, double need);
  SizeRange Choose(double late_share, double pressure, int slots_per_instance) const;

  // The need that the typical job met.
  double need() const;

  void Persist(Archive& archive) { PersistFinite(archive, age_, jobs_, roots_, squares_); }

 private:
  double MeanPerJob(double sum) const;
  double Deviation() const;

  double age_ = 0;
  // Fading sums over jobs.
  double jobs_ = 0;
  double roots_ = 0;
  double squares_ = 0;
};

}  // namespace bellows::internal::adaptive
