// Refuses a snapshot that cannot be true.

#pragma once

#include <cstddef>
#include <optional>

#include "absl/status/status.h"
#include "bellows/model/snapshot.h"

namespace bellows::internal {

// All but the uniqueness of ids, which the roster finds out on its way.
absl::Status CheckSnapshot(const Snapshot& snapshot);

// `repeated` is what Roster::Match() returned.
absl::Status CheckUnique(const Snapshot& snapshot, std::optional<std::size_t> repeated);

}  // namespace bellows::internal
