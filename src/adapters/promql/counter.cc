#include "adapters/promql/counter.h"

#include <algorithm>
#include <utility>

namespace bellows::internal::prom {

absl::Status CounterTotal::Add(std::span<const Series> answer) {
  // Two falls in a row may be restarts. Three within a few readings are not.
  constexpr int kDoubtPerFall = 10;
  constexpr int kTooMuchDoubt = 21;
  constexpr int kMostDoubt = 40;
  // So that it fits LoadTotals.
  constexpr double kMostTotal = 1e18;

  std::map<Series::Labels, Followed> now;
  bool keeps_falling = false;
  for (const Series& series : answer) {
    const auto known = series_.find(series.labels);
    // A new series may have counted for days, so only its rises from here on are news.
    const Followed before = known != series_.end() ? known->second : Followed{series.value};
    const bool fell = series.value < before.last;
    if (!fell) total_ = std::min(total_ + (series.value - before.last), kMostTotal);
    const int doubt = std::clamp(before.doubt + (fell ? kDoubtPerFall : -1), 0, kMostDoubt);
    now[series.labels] = {.last = series.value, .doubt = doubt};
    keeps_falling = keeps_falling || doubt >= kTooMuchDoubt;
  }
  series_ = std::move(now);
  if (!keeps_falling) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "it keeps falling, but must be a bare counter, without rate() or sum()");
}

}  // namespace bellows::internal::prom
