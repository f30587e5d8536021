// From a forecast to a size. Five numbers decide how, and no one choice of them suits every load:
//
//   wish   = (the higher of centre + margin x spread, and usual mean + floor x usual deviation)^2
//   held   = the highest recent wish, whose excess fades at the rate `release`
//   urgent = base + catch-up x (slots that would clear the backlog in time + surge)
//
// The pool grows to the higher of wish and urgent. It shrinks to the higher of held and urgent,
// plus a band. The catch-up gives no credit for booting slots, so a launch cannot cancel itself.
//
// The functions take floats and have no branches, so that the compiler runs them on several
// settings at once.

#pragma once

#include "strategy/adaptive/forecast.h"
#include "strategy/adaptive/sample.h"

namespace bellows::internal::adaptive {

struct PoolShape {
  int slots_per_instance = 1;
  int min_instances = 0;
  int max_instances = 0;
};

// Subtracted from a float that fades, so that it reaches zero rather than denormal numbers.
inline constexpr float kNegligible = 1e-6F;
// A size is rounded up unless it is within this of the whole number below.
inline constexpr float kRoundOff = 0.1F;

constexpr float Lower(float a, float b) { return a < b ? a : b; }
constexpr float Higher(float a, float b) { return a > b ? a : b; }

// The part of the formulas that is the same for every setting. Sizes are in instances, and may be
// fractions.
class Sizing {
 public:
  Sizing(const Sample& sample, const Outlook& outlook, const Forecast& forecast,
         int slots_per_instance);

  float Wish(float margin, float floor) const {
    const float standing = Lower(peak_, usual_mean_ + floor * usual_deviation_);
    const float root = Higher(Higher(centre_ + margin * spread_, standing), 0);
    return Lower(ceiling_, root * root);
  }

  float Held(float held_before, float wish, float release) const {
    const float excess = (held_before - wish) * Higher(0, 1 - release * leads_);
    return Lower(ceiling_, wish + Higher(0, excess - kNegligible));
  }

  // `backlog` is in instances too: the jobs divided by the slots of one.
  float Urgent(float catch_up, float backlog, float ready) const {
    const float unmet_surge = Lower(surge_, Higher(0, surge_top_ - ready));
    const float extra = catch_up * (backlog * per_waiting_job_ + unmet_surge);
    return Higher(base_, Lower(base_ + extra, most_per_job_ * (demand_ + backlog)));
  }

  // What is held, plus the band. A pool that holds next to nothing needs no band, and may empty.
  float Kept(float held, float urgent, float band) const {
    const float kept = Higher(held, urgent);
    return kept + Lower(kept, Higher(kLeastBand, band * spread_width_));
  }

  // What any setting needs: the forecast or, if jobs can wait for a boot, those that are there.
  float base() const { return base_; }

 private:
  static constexpr float kLeastBand = 0.6F;

  // In roots of instances.
  float centre_ = 0;
  float spread_ = 0;
  float usual_mean_ = 0;
  float usual_deviation_ = 0;
  float peak_ = 0;
  // In instances.
  float ceiling_ = 0;
  float base_ = 0;
  float demand_ = 0;
  float surge_ = 0;
  float surge_top_ = 0;
  float spread_width_ = 0;

  float leads_ = 0;
  float per_waiting_job_ = 0;
  float most_per_job_ = 0;
};

}  // namespace bellows::internal::adaptive
