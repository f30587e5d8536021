// What one pool really did, as its journal tells it.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bellows/control/pool_options.h"
#include "bellows/model/snapshot.h"
#include "bellows/sim/job.h"
#include "sim/report/round_tally.h"
#include "sim/report/timeline.h"
#include "strategy/recipe.h"

namespace bellows::internal {

struct History {
  // From one round that saw the pool to the next. Times count from the first.
  struct Step {
    sim::Millis from{};
    sim::Millis until{};
    // As the round at its end found them. Launches and releases are made in rounds, so these are
    // the instances that were paid for in between.
    int instances = 0;
    int booting_instances = 0;
    int ready_instances = 0;
    // Asked for by the round at its start.
    int launches = 0;
    // At its end. Its totals are what was added since the previous reading.
    std::optional<Load> load{};
  };

  std::string pool{};
  PoolKind kind = PoolKind::kCount;
  // The latest before any retirement.
  PoolOptions options{};
  Recipe strategy{};
  std::optional<WallTime> start{};
  // The first has no length, and tells how things stood.
  std::vector<Step> steps{};
  std::vector<Timeline::Change> changes{};
  // From a launch to the round that found it ready. A pool with only a count has none.
  std::vector<Duration> boots{};
  bool has_totals = false;
  // Otherwise some are worked out from the gauges, and no late job proves nothing.
  bool has_every_total = true;
  bool policy_changed = false;
  // Rounds in which a ceiling or a quota lowered the target.
  std::int64_t capped_rounds = 0;
  // Rounds in which the host, by its data floor or a pause of some kind, changed the target.
  std::int64_t overruled_rounds = 0;
  RoundTally tally{};
  // The reader's.
  std::vector<std::string> warnings{};
};

// `pool` may be empty if the journal has only one.
absl::StatusOr<History> ReadHistory(const std::string& path, const std::string& pool);

}  // namespace bellows::internal
