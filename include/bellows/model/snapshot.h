// A pool at one instant, as its host sees it. Fill only what your strategy needs: what is left
// out is unknown, never zero, and a strategy that lacks an input says which.
//
// Threads: plain values.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bellows/model/time.h"

namespace bellows {

// The most instances that a pool may be given or list.
inline constexpr int kMaxPoolInstances = 1'000'000;

// A named measurement. Leave out one that could not be read.
struct Signal {
  std::string name{};
  double value = 0;
  // How long ago it was measured.
  Duration age{};
};

enum class InstanceState : std::uint8_t {
  kReady,
  kBooting,   // Launched, and not yet able to work.
  kDraining,  // Certain to start no further job.
  kFailed,    // Crashed, or a launch that will never join.
  kWarming,   // Ready, but its signals still show its start-up.
  kUnready,   // Was ready and may be again; part of the pool until unready_timeout.
};

constexpr bool TakesWork(InstanceState state) {
  return state == InstanceState::kReady || state == InstanceState::kWarming;
}

struct Instance {
  // Unique in the pool, and not empty.
  std::string id{};
  InstanceState state = InstanceState::kReady;
  // Unset: the pool's slots_per_instance.
  std::optional<int> slots{};
  int busy_slots = 0;
  // An unmanaged instance counts as capacity, but is never drained or released.
  bool managed = true;
  // A running total. Without it, a job that starts and ends between two rounds goes unseen.
  std::int64_t jobs_started = 0;
  // How long it has been draining, so that a drain keeps its deadline across a restart.
  Duration draining_for{};
  // The id that Launch() was given. May stay empty if `id` is that id.
  std::string launch_id{};
  std::vector<Signal> signals{};

  // A pool with only a count picks and replaces its own instances, so it ignores these three.

  // For PoolOptions::max_instance_age and billing_period. Zero: counted from its launch, or else
  // from when it was first listed, which a restart without saved state forgets.
  Duration age{};
  // Victims come from the zone with the most instances, though idle ones still go before busy ones.
  std::string zone{};
  // It will soon be ended from outside, as a spot instance is. It is no longer capacity, and is
  // replaced and drained at once. Its end is no loss.
  bool evicting = false;
};

// Running totals since any fixed moment. They show what happened between rounds.
struct LoadTotals {
  std::int64_t arrivals = 0;
  std::int64_t starts = 0;
  // Jobs that started after waiting longer than the host's objective allows.
  std::int64_t late_starts = 0;
  std::int64_t completions = 0;
  // Busy slots and queued jobs, each summed over time.
  Seconds busy_time{};
  Seconds queued_time{};
  // Jobs that arrived, but whose callers gave up before they started. They count as late.
  std::int64_t abandoned = 0;
};

struct Load {
  // On all instances, draining ones too.
  std::int64_t busy_slots = 0;
  // Jobs that would start now if there were slots for them.
  std::int64_t queued = 0;
  // Sources of work, such as tenants, whose jobs are not planned yet.
  std::int64_t unplanned = 0;
  // How long the oldest queued job has waited.
  std::optional<Duration> oldest_wait{};
  std::optional<LoadTotals> totals{};
  // How long ago all this was measured.
  Duration age{};
  // Ready instances with at least one job. Unset: counted from Snapshot::instances, if any.
  std::optional<int> busy_instances{};
  // The host sees its queue but not its workers, so `busy_slots` is unknown rather than zero.
  bool queue_only = false;
};

// The directions in which scaling is suspended.
enum class Paused : std::uint8_t { kNo, kGrowing, kShrinking, kFully };

struct Snapshot {
  // The four counts are for a pool with only a count; a pool of instances is counted from
  // `instances`. Requested is the size last asked for: booting instances in, draining ones out.
  int requested_instances = 0;
  // Those that exist, ready or not. Unset: all that were requested.
  std::optional<int> observed_instances{};
  // Those that take work. Unset: all that were observed.
  std::optional<int> ready_instances{};
  int draining_instances = 0;

  std::optional<Load> load{};
  std::vector<Signal> signals{};
  // Any order will do, but the same order each round is fastest.
  std::vector<Instance> instances{};

  // With fewer instances than this the pool loses data.
  std::optional<int> data_floor_instances{};
  // The pool is rebalancing or upgrading, and must keep its size meanwhile.
  bool unsettled = false;
  // The pool's operator has suspended scaling.
  Paused paused = Paused::kNo;
  // Another copy of this host is in charge. Nothing is done, and warm-up starts when this ends.
  bool standby = false;
  // Opaque; handed to Resize() so that a write can be conditional on what was observed.
  std::string version{};
  // This snapshot shows every Resize() that has returned OK, so any other size is someone else's
  // doing. Leave it unset if reads may lag: a resize then has action_timeout to show.
  bool shows_every_resize = false;
  // A further maximum for this round, such as the number of partitions that have work. It wins over
  // the minimum, but not over the data floor.
  std::optional<int> ceiling_instances{};

  // Back to the defaults, keeping the storage.
  void Clear() {
    signals.clear();
    instances.clear();
    version.clear();
    *this = {.signals = std::move(signals),
             .instances = std::move(instances),
             .version = std::move(version)};
  }
};

// What successive snapshots add to one listed instance.
struct InstanceStatus {
  // As listed, except that an instance whose drain or return is under way already shows it.
  InstanceState state = InstanceState::kReady;
  int slots = 1;
  // Unset while it has work.
  std::optional<Duration> idle_for{};
  // It has finished draining, and is kept only because it is paid for; see billing_period.
  bool in_reserve = false;
};

}  // namespace bellows
