// Keeps each setting's record, and chooses the ones to follow: the cheapest whose late jobs fit the
// allowance. Each setting gets a score, and those near the lowest share the weight:
//
//   score = log(cost, with a price on launches) + price x late jobs / budget + doubt
//
// The price is the lowest at which the followed settings fit. While the record is too short to
// judge by, the doubt favours a steady size that would have covered nearly all jobs so far. The
// shadows' queues are not exact, so their late jobs are scaled by how the real ones compared with
// those of the settings being followed.

#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "bellows/strategy/archive.h"
#include "strategy/adaptive/sample.h"
#include "strategy/adaptive/settings.h"
#include "strategy/adaptive/shadows.h"

namespace bellows::internal::adaptive {

// The real pool during the time that a tally covers.
struct Period {
  void Add(const Sample& sample, bool heeded);
  void Persist(Archive& archive);

  double seconds = 0;
  double leads = 0;
  double jobs = 0;
  double late_jobs = 0;
  // The pool did not follow the settings throughout, so its late jobs say nothing about them.
  bool unheeded = false;
};

struct Followed {
  void Persist(Archive& archive);

  std::size_t setting = 0;
  double weight = 0;
};

class Choice {
 public:
  explicit Choice(double late_share);

  void Record(const Tally& tally, const Period& period);
  // `allowance` is the share of the budget of late jobs that may be spent. For `randomness` see
  // Outlook: a load that can be forecast needs no steady size.
  void Choose(double allowance, double randomness);

  // The late jobs that the objective allows over the record; never quite none.
  double budget() const { return late_share_ * jobs_ + 0.2; }
  // The weights add up to one.
  std::span<const Followed> followed() const { return followed_; }

  void Persist(Archive& archive);

 private:
  static constexpr std::size_t kMostFollowed = 32;

  double FollowedMean(const Column& column) const;
  Column Doubts(double randomness) const;

  double late_share_;
  // In lead times.
  double age_ = 0;
  // Fading sums.
  Tally record_;
  double jobs_ = 0;
  double real_late_jobs_ = 0;
  double followed_late_jobs_ = 0;
  std::array<Followed, kMostFollowed> followed_{};
};

}  // namespace bellows::internal::adaptive
