// The syntax of configuration files, in both directions.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "bellows/config/settings.h"

namespace bellows::internal {

// One Setting for each line that is neither blank, a comment nor a sound heading.
absl::StatusOr<std::vector<Setting>> ReadSettingLines(std::string_view bytes);

// `value`, in quotes if it would not otherwise read back the same.
std::string FileValueText(std::string_view value);

}  // namespace bellows::internal
