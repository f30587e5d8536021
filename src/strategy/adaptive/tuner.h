// Sizes the real pool as the settings with the best record would: it runs the shadows, has their
// records judged every few lead times, and blends the settings that are chosen.

#pragma once

#include <optional>

#include "bellows/strategy/archive.h"
#include "strategy/adaptive/choice.h"
#include "strategy/adaptive/forecast.h"
#include "strategy/adaptive/sample.h"
#include "strategy/adaptive/shadows.h"
#include "strategy/adaptive/sizing.h"

namespace bellows::internal::adaptive {

// The sizes that are not worth a change, and why.
struct Plan {
  void Persist(Archive& archive);

  // In instances.
  int least = 0;
  int most = 0;
  // In slots. Together they make `least`, but for rounding. A plan may come before a forecast.
  std::optional<double> forecast{};
  double margin = 0;
  double catch_up = 0;
  // Much of that is there only because of the time of day or week.
  bool for_calendar = false;
};

// The real pool at the end of a step.
struct RealPool {
  PoolShape shape{};
  double slots = 0;
  double ready_slots = 0;
  // Whether it has had the size that was proposed.
  bool heeded = true;
};

// For a sample that is off the scale, or unmeasured.
Plan PlanWithoutLesson(const Sample& sample, int slots_per_instance);

class Tuner {
 public:
  explicit Tuner(double late_share) : choice_(late_share) {}

  // The demand before now went unseen.
  void Restart(int instances) { shadows_.Restart(instances); }
  // `allowance` is the budget's.
  Plan Step(const Sample& sample, const Outlook& outlook, const RealPool& pool, double allowance);

  void Persist(Archive& archive) { archive(shadows_, choice_, period_); }

 private:
  // The weighted means over the followed settings; sizing.h has the terms.
  struct Blended {
    float wish = 0;
    float wish_without_calendar = 0;
    float held = 0;
    float band = 0;
    float catch_up = 0;
  };

  Blended Blend(const Sizing& sizing, const Sizing& without_calendar) const;
  float Urgent(const Sample& sample, const Sizing& sizing, const RealPool& pool,
               float catch_up) const;
  Plan MakePlan(const Sample& sample, const Outlook& outlook, const Sizing& sizing,
                const RealPool& pool) const;

  Shadows shadows_;
  Choice choice_;
  Period period_;
};

}  // namespace bellows::internal::adaptive
