// Keeps account of the late jobs that the objective allows, over a rolling period, and says how
// much of the budget the next jobs may spend:
//
//   surplus   = (aim x budget - late jobs - reserve) / budget
//   allowance = aim + gain x surplus, within limits
//
// The reserve is for a jump in load to come, which makes most jobs of a lead time late at once.

#pragma once

#include <algorithm>

#include "bellows/strategy/archive.h"
#include "strategy/adaptive/sample.h"

namespace bellows::internal::adaptive {

// How much what happens at this age, in lead times, counts as a lesson. The first jobs meet a pool
// that the strategy has not sized, and the next ones a forecast that knows little.
constexpr double Maturity(double age) { return std::clamp((age - 2) / 50, 0.0, 1.0); }

// Fading sums.
struct Account {
  void Persist(Archive& archive);

  double leads = 0;
  double jobs = 0;
  double late_jobs = 0;
};

class Budget {
 public:
  // `late_share` must be above zero. `age` is that of the account, in lead times.
  explicit Budget(double late_share, const Account& account = {}, double age = 0)
      : late_share_(late_share), age_(age), all_(account), own_(account) {}

  // `heeded` is whether the pool had the size that was proposed. If not, the late jobs are
  // reported, but the strategy does not try to win them back.
  void Note(const Sample& sample, bool heeded);

  double late_share() const { return all_.late_jobs / std::max({all_.jobs, all_.late_jobs, 1.0}); }
  // 1 if no job was late, 0 if the objective is just met, and negative beyond that.
  double left() const {
    return 1 - std::min(all_.late_jobs, all_.jobs) / std::max(late_share_ * all_.jobs, 1.0);
  }
  double Allowance() const;
  // The budget is overdrawn, and review after review has overdrawn it further.
  bool failing() const;

  void Persist(Archive& archive);

 private:
  void Review(const Sample& sample);

  double late_share_;
  double age_;
  Account all_;
  // The jobs that the strategy answers for.
  Account own_;
  // The jobs of the last few lead times, and the most that those have been.
  double rush_ = 0;
  double largest_rush_ = 0;
  Account since_review_;
  int failed_reviews_ = 0;
};

}  // namespace bellows::internal::adaptive
