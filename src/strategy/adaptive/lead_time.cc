#include "strategy/adaptive/lead_time.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "bellows/model/count.h"
#include "strategy/adaptive/sample.h"

namespace bellows::internal::adaptive {
namespace {

constexpr double kRoundsRemembered = 16;
constexpr double kBootsRemembered = 8;
// The guess until a boot has been seen. Nothing but the rounds tells the host's time scale.
constexpr Seconds kUnseenBoot = std::chrono::minutes(1);
constexpr double kMostRoundsPerUnseenBoot = 60;
constexpr Seconds kShortestRound = std::chrono::microseconds(1);

}  // namespace

void LeadTime::Observe(const Context& context) {
  const Counts now = {.time = context.now.steady,
                      .ready = context.ready_instances,
                      .booting = context.booting_instances,
                      .draining = context.draining_instances};
  if (context.after_gap || !last_) {
    timed_launch_.reset();
  } else if (now.time > last_->time) {
    round_seconds_.Add(Seconds(Elapsed(last_->time, now.time)).count(), 1, kRoundsRemembered);
    TimeLaunch(*last_, now);
  }
  last_ = now;
}

void LeadTime::TimeLaunch(const Counts& before, const Counts& now) {
  const std::int64_t joined = Excess(now.ready, before.ready);
  const std::int64_t booting_or_joined = AddCounts(now.booting, joined);
  // An instance that is taken back from its drain is ready at once, but has not booted.
  const bool taken_back = now.draining < before.draining && booting_or_joined > now.booting;
  if (!timed_launch_ && booting_or_joined > before.booting && !taken_back) {
    timed_launch_ = {.time = before.time, .place = ToCount(AddCounts(before.booting, 1))};
  }
  if (!timed_launch_) return;
  timed_launch_->place = ToCount(Excess(timed_launch_->place, joined));
  if (timed_launch_->place == 0) {
    boot_seconds_.Add(Seconds(Elapsed(timed_launch_->time, now.time)).count(), 1, kBootsRemembered);
  }
  // Shrinking cancels the newest boots first.
  if (timed_launch_->place == 0 || timed_launch_->place > now.booting) timed_launch_.reset();
}

Seconds LeadTime::boot() const {
  const Seconds round(round_seconds_.value());
  const Seconds seen(boot_seconds_.value());
  // A boot is seen to end up to a round after it did.
  if (boot_time_) return std::max(Seconds(*boot_time_), seen - round);
  return seen > Seconds::zero() ? seen : std::min(kUnseenBoot, kMostRoundsPerUnseenBoot * round);
}

Seconds LeadTime::ShortestStep(Duration load_age) const {
  // A little less, so that rounding cannot cost a whole round.
  return 0.999 * (boot() + load_age) / (kMostStepsPerLead - 1);
}

Seconds LeadTime::value(Duration load_age) const {
  const Seconds round = std::max(kShortestRound, Seconds(round_seconds_.value()));
  return boot() + load_age + round * std::max(1.0, std::ceil(ShortestStep(load_age) / round));
}

void LeadTime::Persist(Archive& archive) {
  archive(last_, timed_launch_, round_seconds_, boot_seconds_);
}

}  // namespace bellows::internal::adaptive
