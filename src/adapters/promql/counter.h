// One running total from the series of a counter, which come, go and restart, and which are each
// scraped at a time of their own.

#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "adapters/promql/client.h"
#include "adapters/promql/query_text.h"

namespace bellows::internal::prom {

struct DatedSeries {
  Series series{};
  // In Unix seconds.
  double taken = 0;
};

// Asks for a counter together with the times of its samples, which DatedSeriesOf() tells apart.
std::string WithSampleTimes(const QueryText& counter);
std::vector<DatedSeries> DatedSeriesOf(std::vector<Series> answer, double instant);

class CounterTotal {
 public:
  // Notes what each series has risen by since the last call. Fails while one keeps falling.
  absl::Status Add(std::span<const DatedSeries> answer);
  // Each rise is spread over the time between its two samples. Counted at once, that of a slowly
  // scraped series would pass for a burst. It never falls, even if `time` does.
  double TotalAt(double time);

 private:
  struct Followed {
    double last = 0;
    // Rises with each fall, and fades.
    int doubt = 0;
    // The rise that is not in the total yet, and the time over which it came.
    double uncounted = 0;
    double from = 0;
    double until = 0;
  };

  std::map<Series::Labels, Followed> series_;
  double total_ = 0;
};

}  // namespace bellows::internal::prom
