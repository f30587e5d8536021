// Keeps what Save() returns in a file. Threads: any.

#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace bellows {

// Replaces the file atomically and durably: after a crash it holds the old state or the new, never
// a part. Only its owner may read it.
absl::Status WriteStateFile(const std::filesystem::path& path, std::string_view state);

// kNotFound if there is none, as on a first start. Refuses a file of over 256 MiB.
absl::StatusOr<std::string> ReadStateFile(const std::filesystem::path& path);

}  // namespace bellows
