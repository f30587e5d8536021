#include "strategy/adaptive/budget.h"

#include <chrono>

#include "strategy/adaptive/fading.h"

namespace bellows::internal::adaptive {
namespace {

// Jobs fade from the account with this time constant.
constexpr Seconds kBudgetPeriod = std::chrono::days(30);

// In budgets, but for the gain.
constexpr double kAim = 0.85;
constexpr double kLeastAllowance = 0.2;
constexpr double kMostRelief = 0.2;
constexpr double kGain = 2.5;

// A rush is the jobs of about this many lead times. The reserve is this share of the largest.
constexpr double kRushMemory = 2;
constexpr double kReserveShare = 0.45;

constexpr double kLeadsPerReview = 64;
constexpr double kJobsPerReview = 15;
constexpr int kFailedReviewsToGiveUp = 3;

void Add(Account& account, const Sample& sample, double weight, double retained) {
  account = {.leads = ZeroIfTiny(account.leads * retained + weight * sample.leads()),
             .jobs = ZeroIfTiny(account.jobs * retained + weight * sample.arrivals),
             .late_jobs = ZeroIfTiny(account.late_jobs * retained + weight * sample.late_jobs)};
}

}  // namespace

void Budget::Note(const Sample& sample, bool heeded) {
  const double retained = Retained(sample.span.count(), kBudgetPeriod.count());
  Add(all_, sample, 1, retained);
  if (!heeded) return;
  age_ += sample.leads();
  const double weight = Maturity(age_);
  Add(own_, sample, weight, retained);
  rush_ = ZeroIfTiny(rush_ * Retained(sample.leads(), kRushMemory) + weight * sample.arrivals);
  largest_rush_ = std::max(ZeroIfTiny(largest_rush_ * retained), rush_);
  Review(sample);
}

void Budget::Review(const Sample& sample) {
  Add(since_review_, sample, 1, 1);
  const bool too_many = since_review_.late_jobs > late_share_ * since_review_.jobs + 1;
  // Where jobs are few, it waits until there are enough to judge by.
  if (since_review_.leads < kLeadsPerReview || (since_review_.jobs < kJobsPerReview && !too_many))
    return;
  const bool failed = too_many && left() < 0;
  failed_reviews_ = failed ? std::min(failed_reviews_, kFailedReviewsToGiveUp) + 1 : 0;
  since_review_ = {};
}

bool Budget::failing() const { return failed_reviews_ >= kFailedReviewsToGiveUp && left() < 0; }

double Budget::Allowance() const {
  const double budget = late_share_ * own_.jobs + 1;
  const double reserve = kReserveShare * largest_rush_;
  const double surplus = kAim - (own_.late_jobs + reserve) / budget;
  return std::max(kLeastAllowance, kAim + std::min(kGain * surplus, kMostRelief));
}

void Account::Persist(Archive& archive) { PersistAmounts(archive, leads, jobs, late_jobs); }

void Budget::Persist(Archive& archive) {
  archive(all_, own_, since_review_, failed_reviews_);
  PersistAmounts(archive, age_, rush_, largest_rush_);
}

}  // namespace bellows::internal::adaptive
