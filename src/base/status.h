// Adds to an error on its way up.

#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace bellows::internal {

// "context: message", with the same code. A success stays one.
inline absl::Status Prefixed(std::string_view context, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), std::string(context) + ": " + std::string(status.message())};
}

}  // namespace bellows::internal
