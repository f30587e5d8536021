#include "control/planner/planner_clock.h"

#include <algorithm>

namespace bellows::internal {

bool PlannerClock::Advance(Now host, Duration interval) {
  const std::optional<Now> previous = last_host_;
  last_host_ = host;
  if (!previous) {
    now_ = host.steady;
    return true;
  }
  // A steady clock may have another origin in another process.
  const bool by_wall = restored_ && previous->wall && host.wall;
  const Duration step =
      by_wall ? Elapsed(*previous->wall, *host.wall) : Elapsed(previous->steady, host.steady);
  const bool went_back = !by_wall && host.steady < previous->steady;
  const bool gap = NotePace(step, interval) || (restored_ && went_back);
  restored_ = false;
  last_step_ = step;
  now_ = After(now_, step);
  return gap;
}

bool PlannerClock::NotePace(Duration step, Duration interval) {
  constexpr int kMostCredit = 20;
  if (step / 4 <= interval) {
    credit_ = std::min(credit_, kMostCredit - 1) + 1;
    has_kept_pace_ = true;
    return false;
  }
  // Downtime says nothing of the pace, unless the host has only ever run one round at a time.
  if (restored_ && has_kept_pace_) return true;
  if (credit_ <= 0) return step / 4 > last_step_;
  --credit_;
  return true;
}

void PlannerClock::Persist(Archive& archive) {
  bool has_run = last_host_.has_value();
  Now host = last_host_.value_or(Now{});
  archive(has_run, host.steady, host.wall, now_, last_step_);
  if (!archive.restoring()) return;
  last_host_ = has_run ? std::optional(host) : std::nullopt;
  restored_ = has_run;
}

}  // namespace bellows::internal
