// Keeps account of the late jobs that the objective allows, over a rolling period, and turns the
// balance into pressure: the factor by which late jobs now count for more than usual.
//
// It aims to leave a reserve, the larger the more lateness comes in lumps and load in peaks. The
// pressure is capped, since a blown budget is not worth winning back at any price. Only lateness
// that goes on lifts the cap.

#pragma once

#include <chrono>

#include "bellows/model/time.h"
#include "bellows/strategy/archive.h"
#include "strategy/adaptive/meter.h"

namespace bellows::internal::adaptive {

// Jobs fade from the account with this time constant.
inline constexpr Seconds kBudgetPeriod = std::chrono::days(30);

class Budget {
 public:
  explicit Budget(double late_share);

  void Note(const Sample& sample);

  // The objective's share, but never zero.
  double late_share() const { return late_share_; }
  // 1 if no job was late, 0 if the objective is just met, and negative beyond that.
  double left() const;
  // For `peakiness` see Outlook.
  double Pressure(double peakiness) const;
  // Jobs have kept coming late under all the pressure that a debt alone can cause.
  bool out_of_reach() const;

  void Persist(Archive& archive);

 private:
  void Review(const Sample& sample);

  double late_share_;
  // In lead times.
  double age_ = 0;
  // Fading sums.
  double seconds_ = 0;
  double leads_ = 0;
  double jobs_ = 0;
  double late_jobs_ = 0;
  // The late jobs of the last few lead times, and the most that those have been.
  double lump_ = 0;
  double worst_lump_ = 0;

  // Since the last review: its time, and the late jobs beyond the objective's share.
  double review_leads_ = 0;
  double review_excess_ = 0;
  // In doublings.
  double cap_lift_ = 0;
};

}  // namespace bellows::internal::adaptive
