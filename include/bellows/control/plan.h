// What one round produced: the decision, the actions that carry it out, and what was noticed.
// Threads: plain values.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bellows/model/decision.h"
#include "bellows/model/explain.h"
#include "bellows/model/time.h"

namespace bellows {

// One call to make on the pool; see pool_accessor.h.
struct Action {
  enum class Kind : std::uint8_t {
    kResize,    // Resize(instances, version)
    kLaunch,    // Launch(id)
    kDrain,     // SetDraining(id, true)
    kTakeBack,  // SetDraining(id, false)
    kRelease,   // Release(id)
  };

  Kind kind = Kind::kResize;
  std::string id{};
  int instances = 0;
  std::string version{};
  // Lets Confirm() tell this action from a later one on the same instance.
  std::uint64_t serial = 0;
};

// Something worth a log line. May gain kinds in later releases.
struct Event {
  enum class Kind : std::uint8_t {
    // About the instance `id`. A pool with only a count has just kLaunchExpired and kBroken of
    // these, with `instances` and no id.
    kLaunched,
    kReady,  // `duration` is its boot time.
    kLaunchFailed,
    kLaunchExpired,
    kDrainStarted,
    kTakenBack,
    kDrainExpired,  // It is released with work still on it.
    kReleased,
    kReleaseFailed,
    kLost,     // It failed or vanished unasked.
    kAdopted,  // Someone else launched it, or started or ended its drain.
    // About the pool.
    kOutsideResize,      // Someone else set its size to `instances`.
    kRivalController,    // Outside changes keep coming.
    kFloorUnreachable,   // Its minimum of `instances` cannot be had for now.
    kPlanningBound,      // Slots are free while work waits to be planned; more would not help.
    kQueueStuck,         // Jobs are queued and slots are free, but none has started for `duration`.
    kThroughputLimited,  // More than `instances` complete no more jobs.
    kMemoryDropped,      // An update or a restore found no place for the strategy's part `id`.
    // About the instance `id`.
    kDiedYoung,  // It lasted only `duration`, which counts as a failed launch.
    kBroken,     // It has been unready for `duration`, and is no longer capacity.
    kExited,     // It ended by design, or as its eviction notice said.
    kEvicting,   // It has an eviction notice.
    kRenewed,    // It is replaced at the age of `duration`.
    // About the pool.
    kJournalDropped,  // Its journal has begun to drop records; `id` is the cause.
  };

  Kind kind = Kind::kLaunched;
  std::string id{};
  int instances = 0;
  Duration duration{};
};

// Stable, and fit for a metric label.
std::string_view Name(Action::Kind kind);
std::string_view Name(Event::Kind kind);

// One line for people, such as "instance w3 is ready after 12s".
std::string Explain(const Event& event);

// The pool as the round found it, before its actions.
struct PoolStatus {
  int ready_instances = 0;
  int booting_instances = 0;
  int draining_instances = 0;
  // The bounds in force.
  int min_instances = 0;
  int max_instances = 0;
  // Rounds with a failed launch or growth since the last success. At least 1 while a pool with only
  // a count has a boot that is overdue.
  int launch_failures = 0;
  // How long jobs have been queued without a break.
  Duration backlog_age{};
  bool floor_unreachable = false;
  bool rival_controller = false;
  // Unready for longer than unready_timeout, and not gone yet.
  int broken_instances = 0;
  // Jobs are queued, and more instances would do them no good.
  bool stalled = false;

  bool operator==(const PoolStatus&) const = default;
};

// Reuse one from round to round, and rounds allocate nothing.
struct Plan {
  Decision decision{};
  PoolStatus status{};
  // To be started in this order.
  std::vector<Action> actions{};
  // Since the previous plan, so the outcome of an action shows in the plan after it.
  std::vector<Event> events{};
  // Set if the strategy threw, and says what. The round was then blind.
  std::optional<std::string> strategy_error{};
};

}  // namespace bellows
