// Reads just enough of PromQL to fill in variables and to find the selectors. The grammar is left
// to the server.

#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "bellows/model/time.h"

namespace bellows::internal::prom {

inline constexpr std::size_t kMaxQueryBytes = 16 << 10;

struct Selector {
  bool operator==(const Selector&) const = default;

  // Such as jobs{queue="mail"}.
  std::string text{};
  // How far back the query reads it, such as "5m". Empty if only its present value is read.
  std::string range{};
};

struct QueryText {
  // With the variables filled in.
  std::string text{};
  // Without those that an offset or @ moves to another time.
  std::vector<Selector> selectors{};
  // It adds up a range, as rate() does, and so is too low while samples are lacking there.
  bool adds_up_range = false;
  // It has a vector(), with which its author says what absent series mean.
  bool has_default = false;
};

// The message of an error completes "but must be ...".
absl::StatusOr<QueryText> ScanQuery(std::string_view query,
                                    const std::map<std::string, std::string>& variables);

// Of Selector::range. Zero if it is empty, and a day for any in days or longer units.
Seconds LengthOfRange(std::string_view range);

// Tells apart the answers to several queries that are joined by "or".
inline constexpr const char* kProbeLabel = "bellows_probe";
std::string AsProbe(std::string_view query, std::size_t index);

bool IsLabelName(std::string_view text);

}  // namespace bellows::internal::prom
