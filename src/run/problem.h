#pragma once

#include <string>

#include "absl/status/status.h"

namespace bellows::run {

// How one thing that does not fail a round stands. An OK status ends an earlier problem.
struct Problem {
  std::string topic{};
  absl::Status status{};
  // It is part of ordinary life, as when a new pod has not been scraped yet.
  bool may_pass = false;
};

}  // namespace bellows::run
