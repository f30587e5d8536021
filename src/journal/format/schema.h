// The name of each field and each enum value in a journal. The writer and the reader both work from
// these tables, so they cannot drift apart. Names only ever get added, since old journals must
// open.
//
// Options that have a DeclareOptions() go by their declared names, and need no entry here.

#pragma once

#include <cstdint>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <variant>

#include "base/words.h"
#include "bellows/control/plan.h"
#include "control/planner/planner_internal.h"
#include "control/planner/recorder.h"
#include "journal/format/format.h"
#include "strategy/recipe.h"

namespace bellows::internal::journal {

// A field that has its default value is left out, unless it is one that every query wants.
enum class Written : std::uint8_t { kUnlessDefault, kAlways };

template <typename Owner, typename Value>
struct Field {
  constexpr Field(std::string_view field_name, Value Owner::*pointer,
                  Written when = Written::kUnlessDefault)
      : name(field_name), member(pointer), written(when) {}

  std::string_view name;
  Value Owner::*member;
  Written written;
};

// Unspecialised, it marks a type without a table.
template <typename T>
inline constexpr std::monostate kFields;

template <typename T>
concept HasFields = !std::is_same_v<decltype(kFields<T>), const std::monostate>;
template <typename T>
concept HasDeclaredOptions = requires(OptionList& list, T& options) {
  internal::DeclareOptions(list, options);
};

template <typename T, typename Visit>
constexpr void ForEachField(Visit visit) {
  if constexpr (HasFields<T>)
    std::apply([&](const auto&... field) { (visit(field), ...); }, kFields<T>);
}

// clang-format off
#define BELLOWS_INTERNAL_FIELDS(Type, ...) \
  template <> inline constexpr auto kFields<Type> = [] { using T = Type; return std::tuple{__VA_ARGS__}; }()
#define FIELD(name) Field(#name, &T::name)
#define ALWAYS(name) Field(#name, &T::name, Written::kAlways)

// What was seen. The instances stand beside the snapshot; see instance_list.h.
BELLOWS_INTERNAL_FIELDS(Signal, ALWAYS(name), ALWAYS(value), FIELD(age));
BELLOWS_INTERNAL_FIELDS(Instance,
    ALWAYS(id), ALWAYS(state), FIELD(slots), FIELD(busy_slots), FIELD(managed), FIELD(jobs_started),
    FIELD(draining_for), FIELD(launch_id), FIELD(signals), FIELD(age), FIELD(zone), FIELD(evicting));
BELLOWS_INTERNAL_FIELDS(LoadTotals,
    FIELD(arrivals), FIELD(starts), FIELD(late_starts), FIELD(completions), FIELD(busy_time),
    FIELD(queued_time), FIELD(abandoned));
BELLOWS_INTERNAL_FIELDS(Load,
    ALWAYS(busy_slots), ALWAYS(queued), FIELD(unplanned), FIELD(oldest_wait), FIELD(totals),
    FIELD(age), FIELD(busy_instances), FIELD(queue_only));
BELLOWS_INTERNAL_FIELDS(Snapshot,
    FIELD(requested_instances), FIELD(observed_instances), FIELD(ready_instances),
    FIELD(draining_instances), FIELD(load), FIELD(signals), FIELD(data_floor_instances),
    FIELD(unsettled), FIELD(paused), FIELD(standby), FIELD(version), FIELD(shows_every_resize),
    FIELD(ceiling_instances));

// What was decided. Of a cause only the reason is kept, since the round's "why" has its text.
BELLOWS_INTERNAL_FIELDS(Cause, ALWAYS(reason));
BELLOWS_INTERNAL_FIELDS(ObjectiveStatus,
    FIELD(forecast_slots), FIELD(late_share), FIELD(budget_left), FIELD(out_of_reach));
BELLOWS_INTERNAL_FIELDS(Proposal,
    FIELD(kind), FIELD(instances), FIELD(wanted_instances), FIELD(held_by), FIELD(cause),
    FIELD(floor_instances));
BELLOWS_INTERNAL_FIELDS(QuotaStatus,
    ALWAYS(limit), ALWAYS(used), ALWAYS(granted), FIELD(other_pools), FIELD(unseen_pools),
    FIELD(waiting));
BELLOWS_INTERNAL_FIELDS(QuotaAnswer,
    FIELD(instances), FIELD(room_instances), FIELD(status), FIELD(contended));
BELLOWS_INTERNAL_FIELDS(QuotaExchange, ALWAYS(asked_instances), ALWAYS(answer));
BELLOWS_INTERNAL_FIELDS(Decision,
    ALWAYS(current_instances), ALWAYS(wanted_instances), ALWAYS(target_instances), ALWAYS(cause),
    FIELD(held_by), FIELD(blind), FIELD(dry_run), FIELD(objective), FIELD(uncapped_instances),
    FIELD(ceiling_window));
BELLOWS_INTERNAL_FIELDS(PoolStatus,
    FIELD(ready_instances), FIELD(booting_instances), FIELD(draining_instances),
    FIELD(min_instances), FIELD(max_instances), FIELD(launch_failures), FIELD(backlog_age),
    FIELD(floor_unreachable), FIELD(rival_controller), FIELD(broken_instances), FIELD(stalled));
BELLOWS_INTERNAL_FIELDS(Action,
    ALWAYS(kind), FIELD(id), FIELD(instances), FIELD(version), FIELD(serial));
BELLOWS_INTERNAL_FIELDS(Event, ALWAYS(kind), FIELD(id), FIELD(instances), FIELD(duration));

// The options that are not declared one by one.
BELLOWS_INTERNAL_FIELDS(DateRange, ALWAYS(first), FIELD(last));
BELLOWS_INTERNAL_FIELDS(TimeWindow,
    FIELD(days), FIELD(start), FIELD(end), FIELD(dates), FIELD(except_dates), FIELD(days_of_month));
BELLOWS_INTERNAL_FIELDS(LimitWindow, FIELD(name), ALWAYS(when), ALWAYS(limit));
BELLOWS_INTERNAL_FIELDS(LimitSchedule, ALWAYS(time_zone), ALWAYS(windows));
BELLOWS_INTERNAL_FIELDS(PoolOptions, ALWAYS(ceiling), ALWAYS(share));
BELLOWS_INTERNAL_FIELDS(ScheduleWindow, FIELD(name), ALWAYS(when));
BELLOWS_INTERNAL_FIELDS(ScheduleOptions, ALWAYS(time_zone), ALWAYS(windows));
BELLOWS_INTERNAL_FIELDS(RatePolicy, ALWAYS(unit), ALWAYS(value), ALWAYS(period));
BELLOWS_INTERNAL_FIELDS(DirectionBehavior, FIELD(window), FIELD(select), FIELD(policies));
BELLOWS_INTERNAL_FIELDS(ScalingBehavior, FIELD(grow), FIELD(shrink));
BELLOWS_INTERNAL_FIELDS(TargetOptions, ALWAYS(metrics), ALWAYS(behavior));
BELLOWS_INTERNAL_FIELDS(ScaleToZeroOptions, ALWAYS(triggers));
BELLOWS_INTERNAL_FIELDS(AdaptiveRecipe, ALWAYS(options), ALWAYS(time_zone));

#undef ALWAYS
#undef FIELD
#undef BELLOWS_INTERNAL_FIELDS
// clang-format on

// One for each of Recipe::Options, in its order.
inline constexpr std::array<std::string_view, std::variant_size_v<Recipe::Options>> kStrategyWords =
    {"custom",    "fixed",      "backlog",  "schedule",      "target",
     "watermark", "burst",      "adaptive", "headroom",      "max",
     "stabilize", "rate_limit", "aligned",  "scale_to_zero", "retiring"};
static_assert(!kStrategyWords.back().empty());

// Empty for a value that the enum does not have. Such a one is written as its number.
std::string_view WordOf(InstanceState state);
std::string_view WordOf(Paused paused);
std::string_view WordOf(PoolKind kind);
std::string_view WordOf(Proposal::Kind kind);
std::string_view WordOf(RatePolicy::Unit unit);
std::string_view WordOf(absl::StatusCode code);
inline std::string_view WordOf(PolicyChoice choice) { return WordFor(choice, kPolicyChoiceWords); }
inline std::string_view WordOf(LineType type) { return WordFor(type, kLineTypeWords); }
inline std::string_view WordOf(CheckpointCause cause) {
  return WordFor(cause, kCheckpointCauseWords);
}
inline std::string_view WordOf(Reason reason) { return Name(reason); }
inline std::string_view WordOf(Guard guard) { return Name(guard); }
inline std::string_view WordOf(Action::Kind kind) { return Name(kind); }
inline std::string_view WordOf(Event::Kind kind) { return Name(kind); }

}  // namespace bellows::internal::journal
