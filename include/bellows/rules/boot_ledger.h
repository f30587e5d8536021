// Remembers launches that have not joined yet, so that they count as capacity and are not ordered
// twice. Enter a launch before asking for it; it counts until it is removed or its deadline comes.
// Threads: one at a time.

#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bellows/model/count.h"
#include "bellows/model/time.h"

namespace bellows {

class BootLedger {
 public:
  // Replaces any entry with the same id.
  void Enter(std::string_view id, int slots, Time deadline) {
    Remove(id);
    entries_.push_back({std::string(id), slots, deadline});
  }

  // For a launch that joined or failed. An unknown id is ignored.
  void Remove(std::string_view id) {
    std::erase_if(entries_, [&](const Entry& entry) { return entry.id == id; });
  }

  std::int64_t BootingSlots(Time now) const {
    std::int64_t slots = 0;
    for (const Entry& entry : entries_) {
      if (now < entry.deadline) slots = internal::AddCounts(slots, entry.slots);
    }
    return slots;
  }

  // Removes one launch whose deadline has come and returns its id, for you to cancel.
  std::optional<std::string> TakeExpired(Time now) {
    const auto expired = std::find_if(entries_.begin(), entries_.end(),
                                      [&](const Entry& entry) { return now >= entry.deadline; });
    if (expired == entries_.end()) return std::nullopt;
    std::string id = std::move(expired->id);
    entries_.erase(expired);
    return id;
  }

 private:
  struct Entry {
    std::string id;
    int slots;
    Time deadline;
  };

  std::vector<Entry> entries_;
};

}  // namespace bellows
