#include "adapters/promql/counter.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace bellows::internal::prom {

std::string WithSampleTimes(const QueryText& counter) {
  // The line break ends any comment.
  std::string query = "(" + counter.text + "\n)";
  for (std::size_t i = 0; i < counter.selectors.size(); ++i) {
    query += " or " + AsProbe(fmt::format("timestamp({})", counter.selectors[i].text), i);
  }
  return query;
}

std::vector<DatedSeries> DatedSeriesOf(std::vector<Series> answer, double instant) {
  std::map<Series::Labels, double> times;
  std::vector<DatedSeries> dated;
  double oldest = instant;
  for (Series& series : answer) {
    if (series.labels.erase(kProbeLabel) == 0) {
      dated.push_back({std::move(series)});
    } else if (std::isfinite(series.value)) {
      double& time = times.try_emplace(std::move(series.labels), instant).first->second;
      time = std::min(time, series.value);
      oldest = std::min(oldest, time);
    }
  }
  for (auto& [series, taken] : dated) {
    // timestamp() drops the name. A query that changes other labels hides which sample is whose.
    Series::Labels labels = series.labels;
    labels.erase("__name__");
    const auto found = times.find(labels);
    taken = found != times.end() ? found->second : oldest;
  }
  return dated;
}

absl::Status CounterTotal::Add(std::span<const DatedSeries> answer) {
  // Two falls in a row may be restarts. Three within a few readings are not.
  constexpr int kDoubtPerFall = 10;
  constexpr int kTooMuchDoubt = 21;
  constexpr int kMostDoubt = 40;

  std::map<Series::Labels, Followed> now;
  bool keeps_falling = false;
  for (const auto& [series, taken] : answer) {
    const auto known = series_.find(series.labels);
    // A new series may have counted for days, so only its rises from here on are news.
    Followed followed =
        known != series_.end() ? known->second : Followed{.last = series.value, .from = taken};
    const double rise = series.value - std::exchange(followed.last, series.value);
    followed.uncounted += std::max(rise, 0.0);
    followed.until = taken;
    followed.doubt = std::clamp(followed.doubt + (rise < 0 ? kDoubtPerFall : -1), 0, kMostDoubt);
    keeps_falling = keeps_falling || followed.doubt >= kTooMuchDoubt;
    now[series.labels] = followed;
  }
  series_ = std::move(now);
  if (!keeps_falling) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "it keeps falling, but must be a bare counter, without rate() or sum()");
}

double CounterTotal::TotalAt(double time) {
  // So that it fits LoadTotals.
  constexpr double kMostTotal = 1e18;
  for (auto& [labels, each] : series_) {
    if (time <= each.from && time < each.until) continue;
    const double share = time < each.until ? (time - each.from) / (each.until - each.from) : 1;
    const double counted = std::min(each.uncounted, kMostTotal) * share;
    total_ = std::min(total_ + counted, kMostTotal);
    each.uncounted -= counted;
    each.from = std::min(time, each.until);
  }
  return total_;
}

}  // namespace bellows::internal::prom
