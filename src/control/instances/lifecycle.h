// One managed instance's way from launch to release.
//
//   booting -> working -> draining -> releasing
//      |          ^          |  ^
//      |          +- returning  |
//      +---- cancelled ---------+
//
// Every way out leads through a drain, even for an instance that is still booting or not listed
// yet: it may become ready and take a job between the snapshot and the call.

#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "bellows/control/plan.h"
#include "bellows/model/snapshot.h"
#include "control/planner/round.h"

namespace bellows::internal {

class Lifecycle {
 public:
  // The instance in hand. `listed` is null for a launch that the snapshot does not show.
  struct Subject {
    std::string_view id;
    const Instance* listed;
    Round& round;
  };

  bool is_new() const { return phase_ == Phase::kNew; }
  bool booting() const { return phase_ == Phase::kBooting; }
  bool working() const { return phase_ == Phase::kWorking; }
  bool draining() const { return phase_ == Phase::kDraining; }
  bool leaving() const { return draining() || phase_ == Phase::kReleasing; }
  bool released() const { return phase_ == Phase::kReleasing && released_; }
  // A drain that growth may undo, now or once it is in force.
  bool returnable() const { return draining() && origin_ <= Origin::kInherited; }
  // Started by this planner, rather than found in progress.
  bool own_drain() const { return draining() && origin_ == Origin::kOurs; }
  // Undoing a drain that is not in force yet could overtake it.
  bool bar_in_force() const { return bar_ == Bar::kSeen || bar_ == Bar::kInDoubt; }
  // When the boot or the drain began.
  Time since() const { return since_; }

  // For an instance that this planner did not launch. `inherited`: it was there before we looked.
  void Adopt(const Subject& subject, bool inherited);
  // Follows what the snapshot shows, and the deadlines.
  void Observe(const Subject& subject);
  // It is no longer listed. Returns whether its launch may still need cancelling.
  bool Vanish(const Subject& subject);
  // It was booting and is gone.
  void FailLaunch(const Subject& subject, Event::Kind why);
  // An unmanaged instance has no life cycle.
  void Disown(Time now) { Enter(Phase::kWorking, now); }

  // Each appends its action.
  void Launch(const Subject& subject, std::vector<Action>& actions);
  void Drain(const Subject& subject, std::vector<Action>& actions);
  void TakeBack(const Subject& subject, std::vector<Action>& actions);
  // Releases it if it is done, and repeats a call that is overdue.
  void Leave(const Subject& subject, std::vector<Action>& actions);

  void Confirm(const Subject& subject, const Action& action, const absl::Status& outcome);
  void Persist(Archive& archive);

 private:
  // These values are saved: only add to the end.
  enum class Phase : std::uint8_t { kNew, kBooting, kWorking, kDraining, kReturning, kReleasing };
  enum class Origin : std::uint8_t { kOurs, kInherited, kOutside, kCancelledLaunch };
  // What is known of the bar on new jobs. In doubt: a take-back failed, and may yet take effect.
  // Not found: the host knew no such launch, so there is no bar if it turns up after all.
  enum class Bar : std::uint8_t { kNone, kAsked, kConfirmed, kSeen, kInDoubt, kNotFound };

  void Enter(Phase phase, Time now);
  void StartDrain(Origin origin, Bar bar, Time now);
  void ObserveBooting(const Subject& subject);
  void ObserveDraining(const Subject& subject);
  void ObserveFailed(const Subject& subject);
  void AdoptDrain(const Subject& subject, Origin origin);
  void ConfirmDrain(const Subject& subject, const absl::Status& outcome);
  void ConfirmRelease(const Subject& subject, const absl::Status& outcome);
  bool SafeToRelease(const Subject& subject) const;
  void Call(Action::Kind kind, const Subject& subject, std::vector<Action>& actions);
  void RetryLater(const Round& round);

  Time since_{};
  // When the latest call may be made again.
  Time retry_at_{};
  // Of the call that awaits Confirm(), or zero.
  std::uint64_t serial_ = 0;
  int failures_ = 0;
  Phase phase_ = Phase::kNew;
  Origin origin_ = Origin::kOurs;
  Bar bar_ = Bar::kNone;
  // The drain carries out a decision, so its first success starts the cooldown.
  bool shrinks_pool_ = false;
  bool released_ = false;
};

}  // namespace bellows::internal
