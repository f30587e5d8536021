#include "control/planner/watch/stall_watch.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace bellows::internal {
namespace {

// Longer than a scheduler's pass, or a worker's poll, is likely to take.
constexpr Duration kStuckAfter = std::chrono::minutes(2);
// A queue that has moved again after a longer pause gets twice that, up to this.
constexpr Duration kLongestPatience = std::chrono::minutes(30);
constexpr Duration kLongestBreak = std::chrono::minutes(2);
// Findings outlive the readings behind them by this long.
constexpr Duration kLongestSilence = std::chrono::minutes(5);
// A pool whose queue looks stuck may still try this share more instances, and at least one.
constexpr double kProbeShare = 0.25;

// A total of zero may be one that the host does not keep. Unset if nothing else tells.
std::optional<std::int64_t> Starts(const Load& load, const LoadTotals& totals) {
  if (totals.starts > 0) return totals.starts;
  if (totals.arrivals > 0) return Excess(totals.arrivals, AddCounts(totals.abandoned, load.queued));
  const bool never_ran =
      load.busy_slots == 0 && totals.completions == 0 && totals.busy_time == Seconds::zero();
  return never_ran ? std::optional<std::int64_t>(0) : std::nullopt;
}

int WorkingInstances(const Census& census) {
  return census.current_instances - census.written_off_instances;
}

double MeanSlots(const Census& census, const PoolOptions& options) {
  if (census.current_instances == 0) return options.slots_per_instance;
  return static_cast<double>(census.capacity_slots) / census.current_instances;
}

}  // namespace

std::optional<int> StallWatch::Observe(const Load* load, const Census& census,
                                       PlannerState& planner) {
  const PoolOptions& options = planner.options;
  const Duration age = load != nullptr ? load->age : options.max_signal_age;
  const std::int64_t settled_slots = settled_slots_.Note(
      census.ready_slots, census.knows_readiness ? age : std::max(age, options.boot_timeout),
      planner.now, std::exchange(has_observed_, true) ? 0 : census.ready_slots);

  if (spell_ && Elapsed(spell_->measured, planner.now) / 4 > options.interval &&
      Elapsed(spell_->measured, planner.now) > std::max(kLongestSilence, options.max_signal_age)) {
    spell_.reset();
  }
  if (load != nullptr && load->queued == 0 && spell_ &&
      (!load->totals || spell_->EndsAt(planner.now))) {
    spell_.reset();
  }
  if (load != nullptr && load->totals && (load->queued > 0 || spell_)) {
    Read(*load, settled_slots, census, planner);
  }
  return options.stall_guard ? UsefulInstances(census, options) : std::nullopt;
}

void StallWatch::Read(const Load& load, std::int64_t settled_slots, const Census& census,
                      PlannerState& planner) {
  const LoadTotals& totals = *load.totals;
  const Time measured = MeasuredAt(planner.now, load.age);
  const bool first = !spell_;
  if (first) spell_ = Spell{.instances_before = WorkingInstances(census), .measured = measured};
  Spell& spell = *spell_;
  if (load.queued > 0 || census.booting_instances > 0) spell.last_strained = planner.now;
  if (load.queued == 0) spell.instances_before = WorkingInstances(census);
  const Duration span = Elapsed(spell.measured, measured);
  if (!first && span < planner.options.interval / 2) return;

  const std::optional<std::int64_t> starts = Starts(load, totals);
  const std::int64_t busy_slots = Excess(load.busy_slots, census.draining_busy_slots);
  const std::int64_t free_slots = load.queue_only ? 0 : Excess(settled_slots, busy_slots);
  // The first reading has none to compare with, and a strategy may answer it with the maximum.
  const bool none_started = starts && (first ? free_slots >= busy_slots : starts == spell.starts);
  const bool idle =
      load.queued > 0 && none_started && free_slots >= planner.options.slots_per_instance;
  if (spell.idle_since && !none_started) {
    spell.longest_pause = std::max(spell.longest_pause, Elapsed(*spell.idle_since, measured));
  }
  spell.idle_since = idle ? std::optional(spell.idle_since.value_or(measured)) : std::nullopt;
  const Duration idle_for = Elapsed(spell.idle_since.value_or(measured), measured);
  // Once it is stuck, only a start ends that: the free slots may have been released since.
  const bool stuck = spell.stuck ? none_started && (idle || census.ready_slots == 0)
                                 : idle && idle_for >= spell.patience();
  if (!std::exchange(spell.stuck, stuck) && stuck)
    planner.Report(Event::Kind::kQueueStuck, {}, idle_for);

  const std::int64_t slots = AddCounts(census.ready_slots, census.draining_busy_slots);
  const bool was_limited = spell.throughput.confirmed();
  if (!first && !planner.after_gap && totals.completions >= spell.completions) {
    spell.throughput.Note(
        {.span = span,
         .slots = static_cast<double>(std::max(slots, spell.slots)),
         .completions = static_cast<double>(totals.completions - spell.completions),
         .settled = settled_slots == census.ready_slots && !stuck && load.queued > 0});
  }
  if (!was_limited && spell.throughput.confirmed()) {
    planner.events.push_back(
        {.kind = Event::Kind::kThroughputLimited, .instances = WorkingInstances(census)});
  }

  spell.measured = measured;
  spell.starts = starts;
  spell.completions = totals.completions;
  spell.slots = slots;
  spell.busy_instances =
      std::max(load.busy_instances.value_or(0),
               CeilToCount(static_cast<double>(busy_slots) / MeanSlots(census, planner.options)));
}

std::optional<int> StallWatch::UsefulInstances(const Census& census,
                                               const PoolOptions& options) const {
  if (!spell_) return std::nullopt;
  std::optional<int> useful;
  if (const std::optional<double> slots = spell_->throughput.useful_slots()) {
    useful = std::max(CeilToCount(*slots / MeanSlots(census, options)), 1);
  }
  if (!spell_->idle_since && !spell_->stuck) return useful;
  const double in_use = std::max(spell_->instances_before, spell_->busy_instances);
  const int with_probe = CeilToCount(in_use + std::max(kProbeShare * in_use, 1.0));
  return std::min(useful.value_or(kMaxCount),
                  spell_->stuck ? with_probe : std::max(with_probe, WorkingInstances(census)));
}

bool StallWatch::Spell::EndsAt(Time now) const {
  return idle_since || stuck || throughput.useful_slots() ||
         Elapsed(last_strained, now) > kLongestBreak;
}

Duration StallWatch::Spell::patience() const {
  return 2 * std::clamp(longest_pause, kStuckAfter / 2, kLongestPatience / 2);
}

void StallWatch::Spell::Persist(Archive& archive) {
  archive(instances_before, last_strained, measured, starts, completions, slots, busy_instances,
          idle_since, longest_pause, stuck, throughput);
  archive.Require(completions >= 0, "a total is negative");
}

}  // namespace bellows::internal
