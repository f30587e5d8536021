#include "control/instances/lifecycle.h"

#include <algorithm>
#include <string>
#include <utility>

namespace bellows::internal {
namespace {

template <typename Enum>
bool IsOneOf(Enum value, std::initializer_list<Enum> values) {
  return std::ranges::find(values, value) != values.end();
}

bool ListedAs(const Lifecycle::Subject& subject, InstanceState state) {
  return subject.listed != nullptr && subject.listed->state == state;
}

void ReportOutsideChange(const Lifecycle::Subject& subject, Event::Kind kind) {
  if (subject.planner.standby) return;
  subject.planner.Report(kind, subject.id);
  subject.planner.changed_outside = true;
}

// When the drain began by the host's account.
Time DrainStart(const Lifecycle::Subject& subject) {
  const Time now = subject.planner.now;
  return now -
         std::clamp(subject.listed->draining_for, Duration::zero(), Elapsed(Time::min(), now));
}

}  // namespace

void Lifecycle::Enter(Phase phase, Time now) {
  *this = {};
  phase_ = phase;
  since_ = now;
  retry_at_ = now;
}

void Lifecycle::StartDrain(DrainCause cause, DrainProof proof, Time now) {
  Enter(Phase::kDraining, now);
  cause_ = cause;
  proof_ = proof;
}

void Lifecycle::AdoptDrain(const Subject& subject, DrainCause cause) {
  StartDrain(cause, DrainProof::kListed, DrainStart(subject));
}

void Lifecycle::Adopt(const Subject& subject, bool inherited) {
  if (!inherited) ReportOutsideChange(subject, Event::Kind::kAdopted);
  if (ListedAs(subject, InstanceState::kDraining))
    return AdoptDrain(subject, DrainCause::kInherited);
  const bool booting = ListedAs(subject, InstanceState::kBooting);
  Enter(booting ? Phase::kBooting : Phase::kWorking, subject.planner.now);
}

void Lifecycle::Observe(const Subject& subject) {
  const Time now = subject.planner.now;
  if (ListedAs(subject, InstanceState::kFailed)) return ObserveFailed(subject);
  const bool listed_draining = ListedAs(subject, InstanceState::kDraining);
  if (listed_draining && (booting() || working())) {
    ReportOutsideChange(subject, Event::Kind::kAdopted);
    return AdoptDrain(subject,
                      subject.planner.standby ? DrainCause::kInherited : DrainCause::kOutside);
  }
  switch (phase_) {
    case Phase::kBooting:
      return ObserveBooting(subject);
    case Phase::kDraining:
      return ObserveDraining(subject);
    case Phase::kWorking:
      if (ListedAs(subject, InstanceState::kBooting)) Enter(Phase::kBooting, now);
      return;
    case Phase::kReturning:
      if (!listed_draining) {
        subject.planner.Report(Event::Kind::kTakenBack, subject.id);
        Enter(Phase::kWorking, now);
      } else if (now >= retry_at_) {
        StartDrain(cause_, DrainProof::kInDoubt, now);
      }
      return;
    case Phase::kReleasing:
      // The deadline may have been extended since, and the host knows best when the drain began.
      if (listed_draining && subject.listed->draining_for > Duration::zero()) {
        since_ = std::max(since_, DrainStart(subject));
      }
      // It joined or took work before the release went through, so it must drain first.
      if (subject.listed != nullptr && !SafeToRelease(subject)) {
        StartDrain(DrainCause::kCancelledLaunch,
                   listed_draining ? DrainProof::kListed : DrainProof::kRequested, now);
      }
      return;
    case Phase::kNew:
      return;
  }
}

void Lifecycle::ObserveFailed(const Subject& subject) {
  if (phase_ == Phase::kReleasing) return;
  if (booting()) {
    FailLaunch(subject, Event::Kind::kLaunchFailed);
  } else if (cause_ != DrainCause::kCancelledLaunch) {
    subject.planner.Report(Event::Kind::kLost, subject.id);
  }
  Enter(Phase::kReleasing, subject.planner.now);
}

void Lifecycle::ObserveBooting(const Subject& subject) {
  PlannerState& planner = subject.planner;
  const Duration age = Elapsed(since_, planner.now);
  if (subject.listed != nullptr && subject.listed->state != InstanceState::kBooting) {
    planner.Report(Event::Kind::kReady, subject.id, age);
    planner.growth.failures = 0;
    // Its launch worked, whether or not that was ever confirmed.
    if (serial_ != 0) planner.growth.last_success = since_;
    Enter(Phase::kWorking, planner.now);
  } else if (age >= planner.options.boot_timeout && !planner.frozen()) {
    FailLaunch(subject, Event::Kind::kLaunchExpired);
  }
}

void Lifecycle::ObserveDraining(const Subject& subject) {
  if (ListedAs(subject, InstanceState::kDraining)) {
    // The deadline runs from when the drain took effect. And restored state may be older than the
    // drain that is running now.
    if (proof_ != DrainProof::kListed || subject.listed->draining_for > Duration::zero()) {
      since_ = std::max(since_, DrainStart(subject));
    }
    if (proof_ != DrainProof::kInDoubt) proof_ = DrainProof::kListed;
  } else if (subject.listed != nullptr && drain_in_force()) {
    if (proof_ == DrainProof::kListed) {
      ReportOutsideChange(subject, Event::Kind::kAdopted);
    } else {
      subject.planner.Report(Event::Kind::kTakenBack, subject.id);
    }
    const bool still_booting = ListedAs(subject, InstanceState::kBooting);
    Enter(still_booting ? Phase::kBooting : Phase::kWorking, subject.planner.now);
  } else if (subject.listed != nullptr && proof_ == DrainProof::kNotFound) {
    StartDrain(cause_, DrainProof::kRequested, subject.planner.now);
  }
}

bool Lifecycle::Vanish(const Subject& subject) {
  if (booting() || (draining() && cause_ == DrainCause::kCancelledLaunch)) return true;
  if (!leaving()) ReportOutsideChange(subject, Event::Kind::kLost);
  // It may only have joined under another id, with the take-back still to take effect.
  if (phase_ == Phase::kReturning || (draining() && proof_ == DrainProof::kInDoubt)) {
    StartDrain(DrainCause::kCancelledLaunch, DrainProof::kInDoubt, subject.planner.now);
    return true;
  }
  if (leaving() && !released_) subject.planner.Report(Event::Kind::kReleased, subject.id);
  return false;
}

void Lifecycle::FailLaunch(const Subject& subject, Event::Kind why) {
  subject.planner.Report(why, subject.id);
  subject.planner.growth.NoteFailure(subject.planner.now);
  StartDrain(DrainCause::kCancelledLaunch, DrainProof::kRequested, subject.planner.now);
}

void Lifecycle::Launch(const Subject& subject, std::vector<Action>& actions) {
  Enter(Phase::kBooting, subject.planner.now);
  Call(Action::Kind::kLaunch, subject, actions);
}

void Lifecycle::Drain(const Subject& subject, std::vector<Action>& actions) {
  StartDrain(booting() ? DrainCause::kCancelledLaunch : DrainCause::kShrinking,
             DrainProof::kRequested, subject.planner.now);
  shrinks_pool_ = true;
  Call(Action::Kind::kDrain, subject, actions);
}

void Lifecycle::TakeBack(const Subject& subject, std::vector<Action>& actions) {
  const DrainCause cause = cause_;
  Enter(Phase::kReturning, subject.planner.now);
  cause_ = cause;
  Call(Action::Kind::kTakeBack, subject, actions);
}

bool Lifecycle::SafeToRelease(const Subject& subject) const {
  if (subject.listed == nullptr) {
    return IsOneOf(proof_, {DrainProof::kAccepted, DrainProof::kListed, DrainProof::kNotFound});
  }
  // A host may go on listing a barred instance as booting, and a boot may hang.
  if (ListedAs(subject, InstanceState::kBooting)) {
    return proof_ == DrainProof::kAccepted &&
           Elapsed(since_, subject.planner.now) >= subject.planner.options.action_timeout;
  }
  if (!ListedAs(subject, InstanceState::kDraining) || proof_ == DrainProof::kInDoubt) return false;
  const std::optional<Duration>& timeout = subject.planner.options.drain_timeout;
  return subject.listed->busy_slots == 0 ||
         (timeout && Elapsed(since_, subject.planner.now) >= *timeout);
}

void Lifecycle::Leave(const Subject& subject, std::vector<Action>& actions) {
  PlannerState& planner = subject.planner;
  if (draining() && SafeToRelease(subject)) {
    if (subject.listed != nullptr && subject.listed->busy_slots > 0) {
      planner.Report(Event::Kind::kDrainExpired, subject.id, Elapsed(since_, planner.now));
    }
    phase_ = Phase::kReleasing;
    failures_ = 0;
    Call(Action::Kind::kRelease, subject, actions);
  } else if (planner.now >= retry_at_ && phase_ == Phase::kReleasing) {
    Call(Action::Kind::kRelease, subject, actions);
  } else if (planner.now >= retry_at_ && draining() && proof_ != DrainProof::kListed) {
    Call(Action::Kind::kDrain, subject, actions);
  }
}

void Lifecycle::Call(Action::Kind kind, const Subject& subject, std::vector<Action>& actions) {
  serial_ = ++subject.planner.last_serial;
  retry_at_ = After(subject.planner.now, subject.planner.options.action_timeout);
  actions.push_back({.kind = kind, .id = std::string(subject.id), .serial = serial_});
}

// The first retry comes in the next round.
void Lifecycle::RetryLater(const PlannerState& planner) {
  retry_at_ =
      After(planner.now, std::max(BackoffDelay(planner.options.backoff, failures_), Duration(1)));
  failures_ = ToCount(AddCounts(failures_, 1));
}

void Lifecycle::Confirm(const Subject& subject, const Action& action, const absl::Status& outcome) {
  if (serial_ == 0 || action.serial != serial_) return;
  serial_ = 0;
  PlannerState& planner = subject.planner;
  if (action.kind == Action::Kind::kDrain) return ConfirmDrain(subject, outcome);
  if (action.kind == Action::Kind::kRelease) return ConfirmRelease(subject, outcome);
  if (outcome.ok()) {
    planner.growth.last_success = planner.now;
    if (booting()) planner.Report(Event::Kind::kLaunched, subject.id);
  } else if (booting()) {
    // The reply may have been lost rather than the launch, so it is cancelled all the same.
    FailLaunch(subject, Event::Kind::kLaunchFailed);
  } else {
    StartDrain(cause_, DrainProof::kInDoubt, planner.now);
  }
}

void Lifecycle::ConfirmDrain(const Subject& subject, const absl::Status& outcome) {
  PlannerState& planner = subject.planner;
  const bool cancels_launch = cause_ == DrainCause::kCancelledLaunch;
  if (outcome.ok() || proof_ == DrainProof::kListed ||
      (cancels_launch && absl::IsNotFound(outcome))) {
    if (std::exchange(shrinks_pool_, false)) {
      planner.Report(Event::Kind::kDrainStarted, subject.id);
      planner.shrinking = {.last_success = planner.now};
    }
    // The time that the drain has to take effect runs from now, not from a call that failed.
    if (proof_ == DrainProof::kRequested) since_ = planner.now;
    if (proof_ != DrainProof::kListed)
      proof_ = outcome.ok() ? DrainProof::kAccepted : DrainProof::kNotFound;
  } else {
    // It still counts as gone. Were only the reply lost, another victim would be one too many.
    if (shrinks_pool_) planner.shrinking.NoteFailure(planner.now);
    RetryLater(planner);
  }
}

void Lifecycle::ConfirmRelease(const Subject& subject, const absl::Status& outcome) {
  if (outcome.ok() || absl::IsNotFound(outcome)) {
    if (!released_) subject.planner.Report(Event::Kind::kReleased, subject.id);
    released_ = true;
  } else {
    subject.planner.Report(Event::Kind::kReleaseFailed, subject.id);
    RetryLater(subject.planner);
  }
}

void Lifecycle::Persist(Archive& archive) {
  archive(phase_, cause_, proof_, since_, retry_at_, serial_, failures_, shrinks_pool_, released_);
  const bool known =
      IsOneOf(phase_, {Phase::kNew, Phase::kBooting, Phase::kWorking, Phase::kDraining,
                       Phase::kReturning, Phase::kReleasing}) &&
      IsOneOf(cause_, {DrainCause::kShrinking, DrainCause::kInherited, DrainCause::kOutside,
                       DrainCause::kCancelledLaunch}) &&
      IsOneOf(proof_, {DrainProof::kNone, DrainProof::kRequested, DrainProof::kAccepted,
                       DrainProof::kListed, DrainProof::kInDoubt, DrainProof::kNotFound});
  archive.Require(known, "an instance is in an unknown phase");
}

}  // namespace bellows::internal
