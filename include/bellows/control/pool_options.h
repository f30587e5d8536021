// A pool's bounds and guards. `{.name = "etl", .max_instances = 40}` is already a sound policy.
// Threads: plain values.

#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "bellows/control/limit_schedule.h"
#include "bellows/control/quota.h"
#include "bellows/control/shared.h"
#include "bellows/model/snapshot.h"
#include "bellows/model/time.h"
#include "bellows/rules/backoff.h"
#include "bellows/rules/fair_share.h"

namespace bellows {

class Journal;

struct PoolOptions {
  // For logs, metrics and saved state: any text of 1 to 253 bytes.
  std::string name = "default";
  // Higher spares the first jobs a boot, but is paid for while idle.
  int min_instances = 0;
  // Lower caps the bill and what a wrong reading can do, but jobs queue at the peak.
  int max_instances = 100;
  // The slots of a new instance, and of any listed without its own. Too high a figure launches too
  // few, and too low a figure too many.
  int slots_per_instance = 1;
  // The same two bounds for a pool whose instances differ in size. The maximum wins a conflict.
  std::int64_t min_slots = 0;
  std::optional<std::int64_t> max_slots{};

  // The time between rounds: a Manager keeps to it, and other callers should roughly. Shorter
  // reacts sooner, but observes the pool more often. A silence of over four times this is a gap,
  // and restarts idle timers.
  Duration interval = std::chrono::seconds(15);

  // Load and signals older than this count as missing. Longer rides out a slow metrics pipeline,
  // but acts on load that may have gone.
  Duration max_signal_age = std::chrono::minutes(1);
  // A pool that stays blind grows to this size. Higher is safer in an outage of the metrics, but
  // is paid for throughout it. Unset: the pool holds.
  std::optional<int> fallback_instances{};
  // How many blind rounds in a row that takes; extra rounds do not count. More ignores blips, but
  // leaves the pool short longer.
  int fallback_after_rounds = 3;

  // No shrinking for this long after a start without saved state, a gap or a standby. Longer
  // guards against first readings that are too low, but pays for the surplus meanwhile.
  Duration warm_up{};
  // The least time from one successful growth to the next. Longer lets new instances show their
  // effect, but jobs wait if the step was too small.
  Duration grow_cooldown{};
  // The same for shrinking. Longer spares launches after a dip, but pays for idle instances.
  Duration shrink_cooldown{};
  // Forbids shrinking whenever the snapshot has no data floor. That protects the data when the
  // floor cannot be read, but a host that never gives one never shrinks.
  bool expect_data_floor = false;

  // A launch that is not ready by then is released, and counts as failed. So does one that dies
  // within this long of joining. Shorter replaces a hung boot sooner, but below the slowest real
  // boot it cancels good ones.
  Duration boot_timeout = std::chrono::minutes(5);
  // An instance still busy this long into its drain is released anyway. That bounds what a stuck
  // job costs, but cuts a long one. Unset: work is never cut.
  std::optional<Duration> drain_timeout{};
  // How many busy instances may drain at once; idle ones never wait for them. Fewer moves less work
  // at a time, but shrinks more slowly.
  std::optional<int> max_draining_instances{};
  // An action that is neither confirmed nor visible in the pool by then is tried again. Shorter
  // recovers from a lost call sooner, but it must be longer than a drain takes to come into force.
  Duration action_timeout = std::chrono::minutes(1);
  // The wait after a failed launch, resize or release. Longer spares a struggling provider, but
  // notices its recovery later.
  BackoffOptions backoff{};

  // Keeps the size during maintenance, even outside the bounds and however the load moves.
  Paused paused = Paused::kNo;
  // Decides and reports, but leaves the pool alone: a safe trial, in which the strategy never sees
  // the effect of its own steps.
  bool dry_run = false;

  // Makes launch ids repeatable, for tests. Leave it unset in production, where ids must differ
  // across restarts.
  std::optional<std::uint64_t> launch_id_seed{};

  // An instance that stays unready this long is no longer capacity, and is replaced. Shorter clears
  // the queue sooner, but gives up on instances that would have recovered. Unset: never.
  std::optional<Duration> unready_timeout = std::chrono::minutes(5);
  // Instances end by design, as after one job. That is then no loss, failure or outside change, but
  // a crash shows only if it is listed as failed. List each launch at least once, if only as
  // draining, or it is waited for until boot_timeout.
  bool ephemeral_instances = false;
  // Limits the size while Load::totals show that more instances do no good. That saves a bill for
  // the maximum, but may hold back for a while a pool whose jobs have merely become far longer.
  bool stall_guard = true;
  // A stop leaves drains in force. They then end on time across restarts, but the instances take
  // no work if no controller follows.
  bool keep_drains_on_stop = false;

  // A lower maximum at certain times. It caps the bill then, even below the minimum, but jobs wait.
  LimitSchedule ceiling{};
  // A limit shared with other pools. They can borrow what this one leaves, but it may have to wait
  // for their drains to get that back. It cannot change: an update may leave it null.
  Shared<Quota> quota{};
  QuotaShare share{};

  // A pool with only a count refuses these two, since it cannot be told which instance to end.

  // Instances are replaced ahead of this age, a quarter at a time and the new one first. Shorter
  // keeps them fresher, but pays for more boots. No job is cut for it, and the old ones stay while
  // launches fail. At least twice boot_timeout.
  std::optional<Duration> max_instance_age{};
  // Instances are paid for in whole periods of this length. One that has drained is kept until
  // shortly before its period ends, so that growth can have it back without a launch.
  std::optional<Duration> billing_period{};

  // Records every round; see journal.h. The past can then be explained and replayed, for about
  // 2 microseconds and 600 bytes a round. An update that leaves it null keeps the present one.
  Shared<Journal> journal{};
};

// Names every field that is out of range, with its value and what is allowed.
absl::Status Check(const PoolOptions& options);

}  // namespace bellows
