// Finds out that a host's running totals cannot be true, as when they are really counts for one
// round, or their times are not in seconds.
//
// Some findings have an innocent cause, such as a restart of the host. So each adds to a score, and
// the totals are in doubt from when that is full until kSoundReadings in a row have had none.

#pragma once

#include <cstdint>
#include <optional>

#include "bellows/model/proposal.h"
#include "control/planner/driver.h"

namespace bellows::internal {

class TotalsCheck {
 public:
  // Why the totals are in doubt, if they are. `load` is null if there is none to read.
  std::optional<Cause> Check(const Load* load, const Census& census, const PlannerState& planner);

  void Persist(Archive& archive);

 private:
  // The numbers are saved.
  enum class Finding : std::uint8_t {
    kNone = 0,
    kFell = 1,
    kStandsStill = 2,
    kBusyTimeTooSmall = 3,
    kBusyTimeTooLarge = 4,
    kQueuedTimeTooLarge = 5,
    kMoreLateThanStarted = 6,
  };

  struct Reading {
    void Persist(Archive& archive);

    Time measured{};
    LoadTotals totals{};
    std::int64_t busy_slots = 0;
    std::int64_t queued = 0;
    // The most that can have been busy.
    std::int64_t slots = 0;
  };

  Finding Examine(const Reading& now, const PoolOptions& options);
  Finding ExamineStandstill(const Reading& now, const PoolOptions& options);
  Finding ExamineTimes(const Reading& before, const Reading& now) const;
  void Score(Finding finding);
  Cause Explain() const;

  // The latest reading, but with the time at which the totals last moved.
  std::optional<Reading> last_;
  Time last_measured_{};
  // Readings since then in which jobs had come or gone.
  int unmatched_changes_ = 0;
  int score_ = 0;
  int sound_readings_ = 0;
  Finding finding_ = Finding::kNone;
};

// What is left of a proposal while the totals are in doubt: it may grow the pool, but not shrink
// it.
void Distrust(Proposal& proposal, const Cause& doubt, int current_instances);

}  // namespace bellows::internal
