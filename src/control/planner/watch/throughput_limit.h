// Finds out that something other than the pool, such as a database, limits how many jobs complete.
//
// It is fed while jobs are queued, when every slot should be at work. With
//
//   yield = the most completions per slot and second that any size has shown
//   knee  = completions per second / yield        the slots that would do as well at that yield
//
// a pool of four times its knee is suspect. But its jobs may only have become longer, so it is
// halved on trial. If completions hold up, the limit is real, and halving goes on down to twice the
// knee. The limit is over once the pool has its full yield again.

#pragma once

#include <optional>

#include "bellows/model/time.h"
#include "bellows/strategy/archive.h"

namespace bellows::internal {

class ThroughputLimit {
 public:
  // The time between two readings.
  struct Step {
    Seconds span{};
    double slots = 0;
    double completions = 0;
    // All those slots are known to have been ready.
    bool settled = false;
  };

  void Note(const Step& step);

  std::optional<double> useful_slots() const { return useful_slots_; }
  // A trial has shown it.
  bool confirmed() const { return confirmed_; }

  void Persist(Archive& archive);

 private:
  // Steps at about one size, added up.
  struct Stretch {
    double slots() const { return slot_seconds / seconds; }
    double rate() const { return completions / seconds; }
    void Persist(Archive& archive);

    double seconds = 0;
    double slot_seconds = 0;
    double completions = 0;
    bool settled = true;
  };

  Stretch CloseStretch();
  void Judge(const Stretch& stretch);

  Stretch open_;
  double yield_ = 0;
  std::optional<double> useful_slots_;
  // Set while a smaller size is on trial.
  std::optional<Stretch> before_trial_;
  bool confirmed_ = false;
};

}  // namespace bellows::internal
