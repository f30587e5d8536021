// Passes an error up to the caller, and adds to it on the way.

#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"

#define RETURN_IF_ERROR(call)                                         \
  do {                                                                \
    if (absl::Status failure = (call); !failure.ok()) return failure; \
  } while (false)

// ASSIGN_OR_RETURN(const int size, ReadSize()); declares or assigns the value of a StatusOr. It is
// several statements, so it needs braces under an `if`.
#define ASSIGN_OR_RETURN(variable, ...) BELLOWS_INTERNAL_ASSIGN(__COUNTER__, variable, __VA_ARGS__)
#define BELLOWS_INTERNAL_ASSIGN(...) BELLOWS_INTERNAL_ASSIGN_AS(__VA_ARGS__)
#define BELLOWS_INTERNAL_ASSIGN_AS(n, variable, ...)           \
  auto result_##n = (__VA_ARGS__);                             \
  if (!result_##n.ok()) return std::move(result_##n).status(); \
  variable = *std::move(result_##n) /* NOLINT(bugprone-macro-parentheses) */

namespace bellows::internal {

// "context: message", with the same code. A success stays one.
inline absl::Status Prefixed(std::string_view context, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), std::string(context) + ": " + std::string(status.message())};
}

}  // namespace bellows::internal
