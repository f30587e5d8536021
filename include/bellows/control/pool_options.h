// A pool's bounds and guards. `{.name = "etl", .max_instances = 40}` is already a sound policy.
// Threads: plain values.

#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "bellows/model/snapshot.h"
#include "bellows/model/time.h"
#include "bellows/rules/backoff.h"

namespace bellows {

struct PoolOptions {
  // For logs and metrics: any text of 1 to 253 bytes.
  std::string name = "default";
  int min_instances = 0;
  int max_instances = 100;
  // The slots of a new instance, and of any listed without its own.
  int slots_per_instance = 1;
  // Further bounds, for a pool whose instances differ in size.
  std::int64_t min_slots = 0;
  std::optional<std::int64_t> max_slots{};

  // The time between rounds: a Manager keeps to it, and other callers should roughly. A silence of
  // over four times this, and over four times the one before, is a gap and restarts idle timers.
  Duration interval = std::chrono::seconds(15);

  // Load and signals older than this count as missing.
  Duration max_signal_age = std::chrono::minutes(1);
  // A pool that has been blind for this many rounds in a row grows to fallback_instances.
  std::optional<int> fallback_instances{};
  int fallback_after_rounds = 3;

  // No shrinking for this long after a start without saved state, a gap or a standby.
  Duration warm_up{};
  // The least time from one successful change to the next in the same direction.
  Duration grow_cooldown{};
  Duration shrink_cooldown{};
  // Forbids shrinking whenever the snapshot has no data floor.
  bool expect_data_floor = false;

  // A launch that is not ready by then is released, and counts as failed.
  Duration boot_timeout = std::chrono::minutes(5);
  // An instance still busy this long into its drain is released anyway. Unset: work is never cut.
  std::optional<Duration> drain_timeout{};
  // How many busy instances may drain at once. Idle ones never wait for them.
  std::optional<int> max_draining_instances{};
  // An action that is neither confirmed nor visible in the pool by then is tried again.
  Duration action_timeout = std::chrono::minutes(1);
  // The wait after a failed launch, resize or release.
  BackoffOptions backoff{};

  Paused paused = Paused::kNo;
  // Decide and report, but leave the pool alone.
  bool dry_run = false;

  // Makes launch ids repeatable, for tests. Leave it unset in production, where ids must differ
  // across restarts.
  std::optional<std::uint64_t> launch_id_seed{};
};

// Names every field that is out of range, with its value and what is allowed.
absl::Status Check(const PoolOptions& options);

}  // namespace bellows
