#include "strategy/adaptive/budget.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "strategy/adaptive/fading.h"

namespace bellows::internal::adaptive {
namespace {

// No margin can promise that nothing is ever late.
constexpr double kLeastLateShare = 1e-6;

// The share of the budget to spend, less this many of the worst lump of late jobs.
constexpr double kAim = 0.92;
constexpr double kReserveLumps = 1.5;
// Late jobs within this many lead times of each other are taken to have one cause.
constexpr double kLumpMemory = 8;
// Load peakier than this has worse to come than it has shown, so the aim falls by this power.
constexpr double kOrdinaryPeakiness = 1.8;
constexpr double kPeakinessPower = 1.5;

// Jobs count in full from this age. Earlier ones met a pool that the strategy had not sized.
constexpr double kBudgetYouth = 64;
// An account starts with this many lead times of jobs, spent just as aimed.
constexpr double kOpeningLeads = 40;
// The gain and the limits of the pressure's logarithm at this age. A short account says little, so
// gain and cap grow with a power of the age; the cap up to maturity, the gain for longer.
constexpr double kMaturity = 1000;
constexpr double kGain = 3.2;
constexpr double kMostRelief = 1.5;
constexpr double kMostPressure = 1.2;
constexpr double kCapPower = 0.4;
constexpr double kGainPower = 0.55;
constexpr double kFullGainAge = 10000;

// Each review that finds too many late jobs doubles the cap. Each other one undoes part of that.
constexpr double kLeadsPerReview = 64;
constexpr double kLiftDecay = 0.4;
constexpr double kMostCapLift = 4;
// In budgets of a whole period. What one outage costs beyond this is written off.
constexpr double kMostSpent = 2;

}  // namespace

Budget::Budget(double late_share) : late_share_(std::max(late_share, kLeastLateShare)) {}

void Budget::Note(const Sample& sample) {
  const double leads = sample.leads();
  age_ += leads;
  const double weight = Square(std::min(1.0, age_ / kBudgetYouth));
  const double retained = std::exp(-(sample.span / kBudgetPeriod));
  seconds_ = seconds_ * retained + weight * sample.span.count();
  leads_ = leads_ * retained + leads;
  jobs_ = jobs_ * retained + weight * sample.arrivals;
  late_jobs_ = late_jobs_ * retained + weight * sample.late_starts;

  lump_ = lump_ * Retained(leads, kLumpMemory) + weight * sample.late_starts;
  worst_lump_ = std::max(worst_lump_ * retained, lump_);

  const double most = kMostSpent * (late_share_ * jobs_ * kBudgetPeriod.count() / seconds_ + 1);
  late_jobs_ = std::min(late_jobs_, most);
  worst_lump_ = std::min(worst_lump_, most / 4);
  Review(sample);
}

void Budget::Review(const Sample& sample) {
  review_leads_ += sample.leads();
  review_excess_ += sample.late_starts - late_share_ * sample.arrivals;
  if (review_leads_ < kLeadsPerReview) return;
  const bool failing = review_excess_ > 0 && left() < 0;
  cap_lift_ = std::clamp(cap_lift_ + (failing ? 1 : -kLiftDecay), 0.0, kMostCapLift);
  review_leads_ = 0;
  review_excess_ = 0;
}

double Budget::left() const { return 1 - late_jobs_ / std::max(late_share_ * jobs_, 1.0); }

double Budget::Pressure(double peakiness) const {
  const double aim =
      kAim / std::pow(std::max(1.0, peakiness / kOrdinaryPeakiness), kPeakinessPower);
  const double opening = 1 + late_share_ * jobs_ * kOpeningLeads / std::max(leads_, 1.0);
  const double committed = late_jobs_ + kReserveLumps * worst_lump_;
  const double spent = (committed + kAim * opening) / (late_share_ * jobs_ + opening);
  const double maturity = std::pow(std::min(age_ / kMaturity, 1.0), kCapPower);
  const double cap = maturity * kMostPressure + cap_lift_ * std::numbers::ln2;
  const double push =
      kGain * std::pow(std::min(age_, kFullGainAge) / kMaturity, kGainPower) * (spent - aim);
  return std::exp(std::max(-kMostRelief, std::min(push, cap)));
}

bool Budget::out_of_reach() const { return cap_lift_ >= 2 && left() < 0; }

void Budget::Persist(Archive& archive) {
  PersistFinite(archive, age_, seconds_, leads_, jobs_, late_jobs_, worst_lump_, lump_,
                review_leads_, review_excess_, cap_lift_);
}

}  // namespace bellows::internal::adaptive
