// Every setting sizes a pool of its own, on paper, under the real demand. Each has a fluid queue:
//
//   ready          = the smallest size that it had during the last lead time
//   d backlog / dt = (the higher of demand - ready, and -backlog) / service time
//   overdue        = demand + backlog - ready - jobs that arrived within the allowed wait
//
// A job is late if it falls due while `overdue` is above zero.

#pragma once

#include <cstddef>

#include "bellows/strategy/archive.h"
#include "strategy/adaptive/recent.h"
#include "strategy/adaptive/sample.h"
#include "strategy/adaptive/settings.h"
#include "strategy/adaptive/sizing.h"

namespace bellows::internal::adaptive {

// What each setting's pool has come to. The cost is in instances times lead times.
struct Tally {
  void Persist(Archive& archive);

  Column cost{};
  Column launches{};
  Column late_jobs{};
};

class Shadows {
 public:
  // Gives every pool this size and no queue.
  void Restart(int instances);
  void Step(const Sample& sample, const Forecast& forecast, const Sizing& sizing,
            const PoolShape& pool);

  // Since the last call.
  Tally TakeTally();

  // In instances.
  float held(std::size_t setting) const { return held_[setting]; }

  void Persist(Archive& archive);

 private:
  struct Sizes {
    void Persist(Archive& archive);

    Column instances{};
  };

  Column Ready(std::size_t steps_per_lead) const;
  void Queue(const Sample& sample, const Forecast& forecast, const Column& shared_ready, int slots);
  void Resize(const Sample& sample, const Sizing& shared_sizing, const Column& shared_ready,
              const PoolShape& pool);

  // A copy, for the same reason as those in Queue().
  SettingTable settings_ = Settings();
  Recent<Sizes, kMostStepsPerLead> sizes_;
  // In instances: jobs divided by the slots of one.
  Column held_{};
  Column backlog_{};
  Column overdue_{};
  Tally tally_;
};

}  // namespace bellows::internal::adaptive
