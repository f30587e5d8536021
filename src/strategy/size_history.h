// How many instances were ready lately, to tell which pool an old sample describes.

#pragma once

#include <algorithm>
#include <vector>

#include "bellows/model/time.h"
#include "bellows/strategy/archive.h"
#include "bellows/strategy/context.h"

namespace bellows::internal {

class SizeHistory {
 public:
  // Call in every round.
  void Note(const Context& context) {
    const Time now = context.now.steady;
    if (changes_.empty() || changes_.back().ready != context.ready_instances) {
      changes_.push_back({now, context.ready_instances});
    }
    const auto first_needed = std::find_if(changes_.begin() + 1, changes_.end(), [&](Change each) {
      return Elapsed(each.seen, now) < context.max_signal_age;
    });
    changes_.erase(changes_.begin(), first_needed - 1);
  }

  // In the last round that is at least `age` ago, or else in the first.
  int ReadyAt(Duration age, Time now) const {
    const auto found = std::find_if(changes_.rbegin(), changes_.rend() - 1,
                                    [&](Change each) { return Elapsed(each.seen, now) >= age; });
    return found->ready;
  }

  bool changed_lately() const { return changes_.size() > 1; }

  void Persist(Archive& archive) {
    archive.Each(changes_, [&](Change& each) { archive(each.seen, each.ready); });
  }

 private:
  struct Change {
    Time seen{};
    int ready = 0;
  };

  std::vector<Change> changes_;
};

}  // namespace bellows::internal
