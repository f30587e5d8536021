#pragma once

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"

namespace bellows::internal {

// At most the first `most_bytes`. An error gives the system's reason, and leaves out the path.
absl::StatusOr<std::string> ReadFileHead(const std::string& path, std::size_t most_bytes);

}  // namespace bellows::internal
