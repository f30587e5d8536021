// One running total from the series of a counter, which come, go and restart.

#pragma once

#include <map>
#include <span>

#include "absl/status/status.h"
#include "adapters/promql/client.h"

namespace bellows::internal::prom {

class CounterTotal {
 public:
  // Adds what each series has risen by since the last call. Fails while one keeps falling.
  absl::Status Add(std::span<const Series> answer);
  double total() const { return total_; }

 private:
  struct Followed {
    double last = 0;
    // Rises with each fall, and fades.
    int doubt = 0;
  };

  std::map<Series::Labels, Followed> series_;
  double total_ = 0;
};

}  // namespace bellows::internal::prom
