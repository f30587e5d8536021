// What the command does with the files of `bellows run`, which a build may lack.

#pragma once

#include <optional>

#include "absl/status/status.h"
#include "bellows/config/settings.h"
#include "cli/flags.h"

namespace bellows::cli {

absl::Status RunPools(const Flags& flags);

// Unset if the settings are some other program's, and so are yet to be checked.
std::optional<absl::Status> CheckIfRunFile(const Settings& settings, const Flags& flags);

}  // namespace bellows::cli
