#include "control/instances/lifecycle.h"

#include <algorithm>
#include <string>
#include <utility>

namespace bellows::internal {
namespace {

bool ListedAs(const Lifecycle::Subject& subject, InstanceState state) {
  return subject.listed != nullptr && subject.listed->state == state;
}

void ReportOutsideChange(const Lifecycle::Subject& subject, Event::Kind kind) {
  if (subject.round.standby) return;
  subject.round.Report(kind, subject.id);
  subject.round.changed_outside = true;
}

// When the drain began by the host's account.
Time DrainStart(const Lifecycle::Subject& subject) {
  const Time now = subject.round.now;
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

void Lifecycle::StartDrain(Origin origin, Bar bar, Time now) {
  Enter(Phase::kDraining, now);
  origin_ = origin;
  bar_ = bar;
}

void Lifecycle::AdoptDrain(const Subject& subject, Origin origin) {
  StartDrain(origin, Bar::kSeen, DrainStart(subject));
}

void Lifecycle::Adopt(const Subject& subject, bool inherited) {
  if (!inherited) ReportOutsideChange(subject, Event::Kind::kAdopted);
  if (ListedAs(subject, InstanceState::kDraining)) return AdoptDrain(subject, Origin::kInherited);
  const bool booting = ListedAs(subject, InstanceState::kBooting);
  Enter(booting ? Phase::kBooting : Phase::kWorking, subject.round.now);
}

void Lifecycle::Observe(const Subject& subject) {
  const Time now = subject.round.now;
  if (ListedAs(subject, InstanceState::kFailed)) return ObserveFailed(subject);
  const bool barred = ListedAs(subject, InstanceState::kDraining);
  if (barred && (booting() || working())) {
    ReportOutsideChange(subject, Event::Kind::kAdopted);
    return AdoptDrain(subject, subject.round.standby ? Origin::kInherited : Origin::kOutside);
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
      if (!barred) {
        subject.round.Report(Event::Kind::kTakenBack, subject.id);
        Enter(Phase::kWorking, now);
      } else if (now >= retry_at_) {
        StartDrain(origin_, Bar::kInDoubt, now);
      }
      return;
    case Phase::kReleasing:
      // The deadline may have been extended since, and the host knows best when the drain began.
      if (barred && subject.listed->draining_for > Duration::zero()) {
        since_ = std::max(since_, DrainStart(subject));
      }
      // It joined or took work before the release went through, so it must drain first.
      if (subject.listed != nullptr && !SafeToRelease(subject)) {
        StartDrain(Origin::kCancelledLaunch, barred ? Bar::kSeen : Bar::kAsked, now);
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
  } else if (origin_ != Origin::kCancelledLaunch) {
    subject.round.Report(Event::Kind::kLost, subject.id);
  }
  Enter(Phase::kReleasing, subject.round.now);
}

void Lifecycle::ObserveBooting(const Subject& subject) {
  Round& round = subject.round;
  const Duration age = Elapsed(since_, round.now);
  if (subject.listed != nullptr && subject.listed->state != InstanceState::kBooting) {
    round.Report(Event::Kind::kReady, subject.id, age);
    round.growth.failures = 0;
    // Its launch worked, whether or not that was ever confirmed.
    if (serial_ != 0) round.growth.last_success = since_;
    Enter(Phase::kWorking, round.now);
  } else if (age >= round.options.boot_timeout && !round.frozen()) {
    FailLaunch(subject, Event::Kind::kLaunchExpired);
  }
}

void Lifecycle::ObserveDraining(const Subject& subject) {
  if (ListedAs(subject, InstanceState::kDraining)) {
    // The deadline runs from when the bar took effect. And restored state may be older than the
    // drain that is running now.
    if (bar_ != Bar::kSeen || subject.listed->draining_for > Duration::zero()) {
      since_ = std::max(since_, DrainStart(subject));
    }
    if (bar_ != Bar::kInDoubt) bar_ = Bar::kSeen;
  } else if (subject.listed != nullptr && bar_in_force()) {
    if (bar_ == Bar::kSeen) {
      ReportOutsideChange(subject, Event::Kind::kAdopted);
    } else {
      subject.round.Report(Event::Kind::kTakenBack, subject.id);
    }
    const bool still_booting = ListedAs(subject, InstanceState::kBooting);
    Enter(still_booting ? Phase::kBooting : Phase::kWorking, subject.round.now);
  } else if (subject.listed != nullptr && bar_ == Bar::kNotFound) {
    StartDrain(origin_, Bar::kAsked, subject.round.now);
  }
}

bool Lifecycle::Vanish(const Subject& subject) {
  if (booting() || (draining() && origin_ == Origin::kCancelledLaunch)) return true;
  if (!leaving()) ReportOutsideChange(subject, Event::Kind::kLost);
  // It may only have joined under another id, with the take-back still to take effect.
  if (phase_ == Phase::kReturning || (draining() && bar_ == Bar::kInDoubt)) {
    StartDrain(Origin::kCancelledLaunch, Bar::kInDoubt, subject.round.now);
    return true;
  }
  if (leaving() && !released_) subject.round.Report(Event::Kind::kReleased, subject.id);
  return false;
}

void Lifecycle::FailLaunch(const Subject& subject, Event::Kind why) {
  subject.round.Report(why, subject.id);
  subject.round.growth.NoteFailure(subject.round.now);
  StartDrain(Origin::kCancelledLaunch, Bar::kAsked, subject.round.now);
}

void Lifecycle::Launch(const Subject& subject, std::vector<Action>& actions) {
  Enter(Phase::kBooting, subject.round.now);
  Call(Action::Kind::kLaunch, subject, actions);
}

void Lifecycle::Drain(const Subject& subject, std::vector<Action>& actions) {
  StartDrain(booting() ? Origin::kCancelledLaunch : Origin::kOurs, Bar::kAsked, subject.round.now);
  shrinks_pool_ = true;
  Call(Action::Kind::kDrain, subject, actions);
}

void Lifecycle::TakeBack(const Subject& subject, std::vector<Action>& actions) {
  const Origin origin = origin_;
  Enter(Phase::kReturning, subject.round.now);
  origin_ = origin;
  Call(Action::Kind::kTakeBack, subject, actions);
}

bool Lifecycle::SafeToRelease(const Subject& subject) const {
  if (subject.listed == nullptr) {
    return bar_ == Bar::kConfirmed || bar_ == Bar::kSeen || bar_ == Bar::kNotFound;
  }
  // A host may go on listing a barred instance as booting, and a boot may hang.
  if (ListedAs(subject, InstanceState::kBooting)) {
    return bar_ == Bar::kConfirmed &&
           Elapsed(since_, subject.round.now) >= subject.round.options.action_timeout;
  }
  if (!ListedAs(subject, InstanceState::kDraining) || bar_ == Bar::kInDoubt) return false;
  const std::optional<Duration>& timeout = subject.round.options.drain_timeout;
  return subject.listed->busy_slots == 0 ||
         (timeout && Elapsed(since_, subject.round.now) >= *timeout);
}

void Lifecycle::Leave(const Subject& subject, std::vector<Action>& actions) {
  Round& round = subject.round;
  if (draining() && SafeToRelease(subject)) {
    if (subject.listed != nullptr && subject.listed->busy_slots > 0) {
      round.Report(Event::Kind::kDrainExpired, subject.id, Elapsed(since_, round.now));
    }
    phase_ = Phase::kReleasing;
    failures_ = 0;
    Call(Action::Kind::kRelease, subject, actions);
  } else if (round.now >= retry_at_ && phase_ == Phase::kReleasing) {
    Call(Action::Kind::kRelease, subject, actions);
  } else if (round.now >= retry_at_ && draining() && bar_ != Bar::kSeen) {
    Call(Action::Kind::kDrain, subject, actions);
  }
}

void Lifecycle::Call(Action::Kind kind, const Subject& subject, std::vector<Action>& actions) {
  serial_ = ++subject.round.last_serial;
  retry_at_ = After(subject.round.now, subject.round.options.action_timeout);
  actions.push_back({.kind = kind, .id = std::string(subject.id), .serial = serial_});
}

// The first retry comes in the next round.
void Lifecycle::RetryLater(const Round& round) {
  retry_at_ =
      After(round.now, std::max(BackoffDelay(round.options.backoff, failures_), Duration(1)));
  failures_ = ToCount(AddCounts(failures_, 1));
}

void Lifecycle::Confirm(const Subject& subject, const Action& action, const absl::Status& outcome) {
  if (serial_ == 0 || action.serial != serial_) return;
  serial_ = 0;
  Round& round = subject.round;
  if (action.kind == Action::Kind::kDrain) return ConfirmDrain(subject, outcome);
  if (action.kind == Action::Kind::kRelease) return ConfirmRelease(subject, outcome);
  if (outcome.ok()) {
    round.growth.last_success = round.now;
    if (booting()) round.Report(Event::Kind::kLaunched, subject.id);
  } else if (booting()) {
    // The reply may have been lost rather than the launch, so it is cancelled all the same.
    FailLaunch(subject, Event::Kind::kLaunchFailed);
  } else {
    StartDrain(origin_, Bar::kInDoubt, round.now);
  }
}

void Lifecycle::ConfirmDrain(const Subject& subject, const absl::Status& outcome) {
  Round& round = subject.round;
  const bool cancels_launch = origin_ == Origin::kCancelledLaunch;
  if (outcome.ok() || bar_ == Bar::kSeen || (cancels_launch && absl::IsNotFound(outcome))) {
    if (std::exchange(shrinks_pool_, false)) {
      round.Report(Event::Kind::kDrainStarted, subject.id);
      round.shrinking = {.last_success = round.now};
    }
    // The time that the bar has to take effect runs from now, not from a call that failed.
    if (bar_ == Bar::kAsked) since_ = round.now;
    if (bar_ != Bar::kSeen) bar_ = outcome.ok() ? Bar::kConfirmed : Bar::kNotFound;
  } else {
    // It still counts as gone. Were only the reply lost, another victim would be one too many.
    if (shrinks_pool_) round.shrinking.NoteFailure(round.now);
    RetryLater(round);
  }
}

void Lifecycle::ConfirmRelease(const Subject& subject, const absl::Status& outcome) {
  if (outcome.ok() || absl::IsNotFound(outcome)) {
    if (!released_) subject.round.Report(Event::Kind::kReleased, subject.id);
    released_ = true;
  } else {
    subject.round.Report(Event::Kind::kReleaseFailed, subject.id);
    RetryLater(subject.round);
  }
}

void Lifecycle::Persist(Archive& archive) {
  archive(phase_, origin_, bar_, since_, retry_at_, serial_, failures_, shrinks_pool_, released_);
  archive.Require(
      phase_ <= Phase::kReleasing && origin_ <= Origin::kCancelledLaunch && bar_ <= Bar::kNotFound,
      "an instance is in an unknown phase");
}

}  // namespace bellows::internal
