// A pool's recent changes of size, for limits per period. Not API. Threads: one at a time.

#pragma once

#include <cstdint>
#include <vector>

#include "bellows/model/time.h"

namespace bellows::internal {

class ChangeLog {
 public:
  struct Totals {
    std::int64_t added = 0;
    std::int64_t removed = 0;
  };

  void Note(Time time, int instances) {
    if (instances != 0) changes_.push_back({time, instances});
  }

  // Forgets changes of at least this age.
  void Expire(Time now, Duration age) {
    std::erase_if(changes_, [&](const Change& each) { return Elapsed(each.time, now) >= age; });
  }

  Totals Within(Time now, Duration period) const {
    Totals totals;
    for (const Change& change : changes_) {
      if (Elapsed(change.time, now) >= period) continue;
      if (change.instances > 0) totals.added += change.instances;
      if (change.instances < 0) totals.removed -= change.instances;
    }
    return totals;
  }

  template <typename Archive>
  void Persist(Archive& archive) {
    archive.Each(changes_, [&](Change& change) { archive(change.time, change.instances); });
  }

 private:
  struct Change {
    Time time{};
    int instances = 0;
  };

  std::vector<Change> changes_;
};

}  // namespace bellows::internal
