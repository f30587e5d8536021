#include "control/count/readiness.h"

#include <algorithm>
#include <utility>

namespace bellows::internal {

void Readiness::Observe(Census& census, PlannerState& planner) {
  const int requested = census.current_instances;
  const int ready = census.ready_instances;
  // At first sight, instances are taken to have worked once if any still does.
  const int ready_before = std::min(last_ready_.value_or(ready > 0 ? requested : 0), requested);
  last_ready_ = ready;
  unready_ = std::min(ToCount(AddCounts(unready_, Excess(ready_before, ready))), requested - ready);
  // Where instances end by design, some are booting at any time. Only if none joins are they
  // overdue.
  if (planner.options.ephemeral_instances) {
    unready_ = 0;
    if (std::max({ready, ready_before, census.draining_instances}) > 0) requested_for_long_ = {};
  }
  WatchUnready(ready, planner);
  census.broken_instances = broken_;
  census.written_off_instances = written_off_ + WatchBoots(requested, ready, planner);
  census.overdue_instances = overdue_;
  census.booting_instances = requested - ready - census.written_off_instances;
  census.given_up_instances = broken_ + overdue_ - census.written_off_instances;
}

void Readiness::WatchUnready(int ready, PlannerState& planner) {
  const PoolOptions& options = planner.options;
  if (planner.after_gap) unready_for_long_.Interrupt();
  // The pool may have replaced the instance by itself, and then has a boot to wait for.
  const Duration wait =
      std::max(options.unready_timeout.value_or(Duration()), options.boot_timeout);
  const int broken =
      ToCount(unready_for_long_.Note(options.unready_timeout ? unready_ : 0, wait, planner.now));
  if (broken > broken_) {
    planner.events.push_back(
        {.kind = Event::Kind::kBroken, .instances = broken - broken_, .duration = wait});
  }
  broken_ = broken;
  // If the replacements break too, asking for ever more would only run the pool to its maximum.
  const int most =
      written_off_ == 0 ? broken : std::max(written_off_, ToCount(AddCounts(ready, 2)));
  written_off_ = std::min(broken, most);
}

int Readiness::WatchBoots(int requested, int ready, PlannerState& planner) {
  const int joined = ready + unready_;
  const int overdue = ToCount(
      requested_for_long_.Note(requested, planner.options.boot_timeout, planner.now, joined) -
      joined);
  if (overdue > overdue_) {
    planner.events.push_back(
        {.kind = Event::Kind::kLaunchExpired, .instances = overdue - overdue_});
  }
  if (std::exchange(overdue_, overdue) == 0) ready_at_deadline_ = ready;
  return std::min(overdue, ToCount(1 + 2 * Excess(ready, ready_at_deadline_)));
}

void Readiness::Persist(Archive& archive) {
  archive(last_ready_, unready_, broken_, written_off_, overdue_, ready_at_deadline_,
          unready_for_long_, requested_for_long_);
  archive.Require(
      std::min({last_ready_.value_or(0), unready_, broken_, written_off_, overdue_}) >= 0,
      "a count is negative");
}

}  // namespace bellows::internal
