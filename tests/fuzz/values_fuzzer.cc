// A duration prints as itself, a number is finite, and the two quantity parsers agree.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "bellows/config/values.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(data, data + size);
  if (const absl::StatusOr<bellows::Duration> duration = bellows::ParseDuration(text);
      duration.ok()) {
    if (bellows::ParseDuration(bellows::DurationText(*duration)) != duration) std::abort();
  }
  const absl::StatusOr<double> number = bellows::ParseQuantity(text);
  if (number.ok() && !std::isfinite(*number)) std::abort();
  if (const absl::StatusOr<std::int64_t> milli = bellows::ParseKubernetesMilli(text); milli.ok()) {
    // Only what is too small for a double may be refused.
    const double thousandths = number.value_or(0) * 1000;
    if (std::abs(static_cast<double>(*milli) - thousandths) > 1 + std::abs(thousandths) * 1e-14) {
      std::abort();
    }
  }
  return 0;
}
