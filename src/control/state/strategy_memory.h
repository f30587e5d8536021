// Hands what one strategy remembers to another, which may be an edited version of it.
//
// A strategy's bytes are cut into parts at each Archive::Begin(). Each part of the new strategy
// gets the bytes of its like in the old one, and otherwise its own from a cold start.

#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "strategy/inner.h"

namespace bellows::internal {

struct StrategyMemory {
  // `with_marks` is false for state that was saved without them.
  void Persist(Archive& archive, bool with_marks);

  std::string bytes;
  std::vector<PartMark> marks;
};

struct Handover {
  // The names of the old parts that found no place.
  std::vector<std::string> dropped{};
  // A part that is not built in starts cold, and must be told so by Context::after_gap.
  bool needs_gap = false;
};

absl::StatusOr<StrategyMemory> MemoryOf(Inner& strategy);

// Fails, and changes nothing, if a part is from a later version or the strategy cannot be saved.
absl::StatusOr<Handover> HandOver(const StrategyMemory& memory, Inner& strategy);

}  // namespace bellows::internal
