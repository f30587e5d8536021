// Durations and quantities as people type them. An error says what is allowed, and leaves naming
// the key and the value to the caller. Nothing depends on the locale. Threads: pure functions.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "bellows/model/time.h"

namespace bellows {

// "30s", "5min", "5 min", "5m", "1.5h", "1h30m", "2 days". Only zero may go without a unit.
absl::StatusOr<Duration> ParseDuration(std::string_view text);

// Exact, so ParseDuration() gives a duration that is not negative back: "1h30min".
std::string DurationText(Duration duration);

// "12", "0.5", "1e3", "80%" (0.8), "500m" (0.5), "2k", "500Mi", "1.5 GiB". Always finite.
absl::StatusOr<double> ParseQuantity(std::string_view text);

// A quantity in exactly the syntax of Kubernetes, as thousandths. Finer fractions round away from
// zero, and what does not fit is refused.
absl::StatusOr<std::int64_t> ParseKubernetesMilli(std::string_view text);

}  // namespace bellows
