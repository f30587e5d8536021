// The planner's own time. It follows the host's steady clock, but never goes back, and it carries
// on across a restart, so that every timer can be a plain time point.

#pragma once

#include <algorithm>
#include <optional>

#include "bellows/model/time.h"
#include "bellows/strategy/archive.h"

namespace bellows::internal {

class PlannerClock {
 public:
  // Starts a round. Returns whether the time before it went unobserved, which is so at the start
  // and if step > 4 x max(interval, the step before).
  bool Advance(Now host, Duration interval) {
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
    const bool gap = step / 4 > std::max(interval, last_step_) || (restored_ && went_back);
    restored_ = false;
    last_step_ = step;
    now_ = After(now_, step);
    return gap;
  }

  Time now() const { return now_; }
  bool started() const { return last_host_.has_value() && !restored_; }

  void Persist(Archive& archive) {
    bool has_run = last_host_.has_value();
    Now host = last_host_.value_or(Now{});
    archive(has_run, host.steady, host.wall, now_, last_step_);
    if (!archive.restoring()) return;
    last_host_ = has_run ? std::optional(host) : std::nullopt;
    restored_ = has_run;
  }

 private:
  std::optional<Now> last_host_;
  Time now_{};
  Duration last_step_{};
  bool restored_ = false;
};

}  // namespace bellows::internal
