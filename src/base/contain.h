// Keeps an exception from a host's callback out of the library.

#pragma once

#include <exception>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "base/status.h"

#ifdef __GLIBCXX__
#include <cxxabi.h>
#endif

namespace bellows::internal {

// Prefixes a failure with what failed, keeping its code.
inline absl::Status Blame(std::string_view what, const absl::Status& status) {
  return status.ok() ? status : Prefixed(std::string(what) + " failed", status);
}

// Returns what `call` does, or an error if it throws.
template <typename Call>
absl::Status Contain(Call call) {
#ifdef __cpp_exceptions
  try {
    return call();
  } catch (const std::exception& error) {
    return absl::InternalError(std::string("it threw: ") + error.what());
#ifdef __GLIBCXX__
  } catch (abi::__forced_unwind&) {
    throw;  // Swallowing a thread's cancellation would abort the process.
#endif
  } catch (...) {
    return absl::InternalError("it threw something other than a std::exception");
  }
#else
  return call();
#endif
}

// The same for a call that returns nothing.
template <typename Call>
absl::Status ContainVoid(Call call) {
  return Contain([&] {
    call();
    return absl::OkStatus();
  });
}

}  // namespace bellows::internal
