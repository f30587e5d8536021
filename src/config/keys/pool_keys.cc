#include "config/keys/built_in.h"

namespace bellows::internal {

PoolOptions DeclarePool(Keys& keys) {
  PoolOptions pool;
  keys.Declare("name", pool.name, "Names the pool in logs and metrics.");
  keys.Declare("min_instances", pool.min_instances, "The smallest size.", kPoolSizeRange);
  keys.Declare("max_instances", pool.max_instances, "The largest size.", kPoolSizeRange);
  keys.Declare("slots_per_instance", pool.slots_per_instance,
               "How many jobs a new instance runs at once.", kFromOneRange);
  keys.Declare("min_slots", pool.min_slots, "A further floor, counted in slots.");
  keys.Declare("max_slots", pool.max_slots, "A further ceiling, counted in slots.");
  keys.Declare("interval", pool.interval, "The time between rounds.", kPositiveRange);
  keys.Declare("max_signal_age", pool.max_signal_age,
               "Load and signals older than this count as missing.");
  keys.Declare("fallback_instances", pool.fallback_instances,
               "A pool that stays blind grows to this size.", kPoolSizeRange);
  keys.Declare("fallback_after_rounds", pool.fallback_after_rounds,
               "How many blind rounds in a row that takes.", kFromOneRange);
  keys.Declare("warm_up", pool.warm_up,
               "No shrinking for this long after a start without saved state, a gap or a standby.");
  keys.Declare("grow_cooldown", pool.grow_cooldown, "The least time between two steps up.");
  keys.Declare("shrink_cooldown", pool.shrink_cooldown, "The least time between two steps down.");
  keys.Declare("expect_data_floor", pool.expect_data_floor,
               "Forbids shrinking whenever the snapshot has no data floor.");
  keys.Declare("boot_timeout", pool.boot_timeout,
               "A launch that is not ready by then is released, and counts as failed.",
               kPositiveRange);
  keys.Declare("drain_timeout", pool.drain_timeout,
               "An instance still busy this long into its drain is released anyway.");
  keys.Declare("max_draining_instances", pool.max_draining_instances,
               "How many busy instances may drain at once.");
  keys.Declare("action_timeout", pool.action_timeout,
               "An action that is neither confirmed nor visible by then is tried again.",
               kPositiveRange);
  keys.Declare("backoff.step", pool.backoff.step,
               "Each failure in a row adds this to the wait before the next try.");
  keys.Declare("backoff.max_steps", pool.backoff.max_steps, "How often that wait can rise.",
               kFromOneRange);
  keys.DeclareChoice("paused", pool.paused, "The directions in which scaling is suspended.",
                     {{"no", Paused::kNo},
                      {"growing", Paused::kGrowing},
                      {"shrinking", Paused::kShrinking},
                      {"fully", Paused::kFully}});
  keys.Declare("dry_run", pool.dry_run, "Decides and reports, but leaves the pool alone.");
  return pool;
}

}  // namespace bellows::internal
