// The frame around saved state: a magic word, the format, the length and a checksum.
// docs/saved-state.md describes it.

#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace bellows::internal {

inline constexpr std::size_t kMaxStateBytes = std::size_t{256} << 20U;

absl::StatusOr<std::string> SealState(std::string_view payload);

// The payload, which points into `state`.
absl::StatusOr<std::string_view> OpenState(std::string_view state);

}  // namespace bellows::internal
