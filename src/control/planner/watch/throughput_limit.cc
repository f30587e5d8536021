#include "control/planner/watch/throughput_limit.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace bellows::internal {
namespace {

// A stretch is judged once it has all of these. Completions follow growth a job's length later,
// which is why each slot must have had several.
constexpr double kLeastSeconds = 300;
constexpr double kLeastCompletions = 100;
constexpr double kLeastCompletionsPerSlot = 3;

constexpr double kSuspectKnees = 4;
constexpr double kAllowedKnees = 2;
// Midway between unchanged and halved.
constexpr double kHeldUp = 0.75;

}  // namespace

void ThroughputLimit::Note(const Step& step) {
  if (step.slots <= 0) return;
  if (open_.seconds > 0 &&
      std::min(step.slots, open_.slots()) < kHeldUp * std::max(step.slots, open_.slots())) {
    CloseStretch();
  }
  open_.seconds += step.span.count();
  open_.slot_seconds += step.span.count() * step.slots;
  open_.completions += step.completions;
  open_.settled = open_.settled && step.settled;
  if (open_.seconds < kLeastSeconds ||
      open_.completions < std::max(kLeastCompletions, kLeastCompletionsPerSlot * open_.slots())) {
    return;
  }
  const Stretch stretch = CloseStretch();
  if (stretch.settled) Judge(stretch);
}

ThroughputLimit::Stretch ThroughputLimit::CloseStretch() {
  // One standard deviation is taken off, so that a lucky few completions prove little.
  yield_ =
      std::max(yield_, (open_.completions - std::sqrt(open_.completions)) / open_.slot_seconds);
  return std::exchange(open_, {});
}

void ThroughputLimit::Judge(const Stretch& stretch) {
  const double slots = stretch.slots();
  if (before_trial_) {
    // A floor or a pause may have kept the trial from taking place. A suspicion then ends too.
    const bool took_place = slots <= kHeldUp * before_trial_->slots();
    if (took_place ? stretch.rate() < kHeldUp * before_trial_->rate() : !confirmed_) {
      yield_ = stretch.rate() / slots;
      useful_slots_ = confirmed_ ? std::optional(before_trial_->slots()) : std::nullopt;
      before_trial_.reset();
      return;
    }
    confirmed_ = true;
  }
  before_trial_.reset();
  const double knee = stretch.rate() / yield_;
  if (knee > kHeldUp * slots || (!confirmed_ && slots < kSuspectKnees * knee)) {
    useful_slots_.reset();
    confirmed_ = false;
    return;
  }
  useful_slots_ = std::max(kAllowedKnees * knee, slots / 2);
  if (*useful_slots_ <= kHeldUp * slots) {
    before_trial_ = stretch;
  } else if (knee < slots * kHeldUp * kHeldUp) {
    // Too small a step to tell from noise.
    useful_slots_ = slots;
  }
}

void ThroughputLimit::Stretch::Persist(Archive& archive) {
  archive(seconds, slot_seconds, completions, settled);
  archive.Require(seconds >= 0 && slot_seconds >= 0 && completions >= 0, "a sum is impossible");
}

void ThroughputLimit::Persist(Archive& archive) {
  archive(open_, yield_, useful_slots_, before_trial_, confirmed_);
}

}  // namespace bellows::internal
