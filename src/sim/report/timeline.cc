#include "sim/report/timeline.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <utility>

#include "bellows/model/count.h"
#include "bellows/sim/report.h"

namespace bellows::internal {

using sim::Millis;

TimeSlices TimeSlices::For(std::span<const sim::Job> jobs) {
  // Enough that one day of a month still fills a screen.
  constexpr std::int64_t kMostSlices = 12'000;
  const auto bounded = [](Millis time) { return std::clamp(time, Millis(), sim::kMaxSpan); };
  Millis end(1);
  for (const sim::Job& job : jobs)
    end = std::max(end, bounded(job.arrival) + bounded(job.duration));
  const Millis width(CeilDiv(end.count(), kMostSlices));
  return {.width = width, .count = static_cast<std::size_t>(CeilDiv(end.count(), width.count()))};
}

void TimeSlices::Spread(Millis from, Millis until, double level, std::vector<double>& means) const {
  for (auto slice = static_cast<std::size_t>(from / width); from < until && slice < count;
       ++slice) {
    const Millis end = std::min(until, (from / width + 1) * width);
    means[slice] += level * (Seconds(end - from) / width);
    from = end;
  }
}

std::vector<double> DemandSlots(std::span<const sim::Job> jobs, const TimeSlices& slices) {
  // A job counts in full from its first slice to its last, less the parts that it leaves free, so
  // that a long job costs no more than a short one.
  std::vector<double> means(slices.count + 1);
  std::vector<std::int64_t> steps(slices.count + 1);
  const auto mark = [&](Millis time, int step) {
    const auto slice = static_cast<std::size_t>(time / slices.width);
    steps[slice] += step;
    means[slice] -= step * (Seconds(time % slices.width) / slices.width);
  };
  for (const sim::Job& job : jobs) {
    mark(job.arrival, 1);
    mark(job.arrival + job.duration, -1);
  }
  means.pop_back();
  std::int64_t level = 0;
  for (std::size_t i = 0; i < means.size(); ++i) {
    level += steps[i];
    means[i] = std::max(means[i] + static_cast<double>(level), 0.0);
  }
  return means;
}

Timeline::Timeline(const TimeSlices& slices, const sim::Options& options)
    : slices_(slices),
      interval_(std::chrono::floor<Millis>(options.pool.interval)),
      slots_per_instance_(options.pool.slots_per_instance),
      ready_slots_(slices.count),
      longest_waits_(slices.count) {}

void Timeline::AddRound(const sim::Round& round) {
  const double slots = static_cast<double>(round.ready_instances) * slots_per_instance_;
  slices_.Spread(round.time, round.time + interval_, slots, ready_slots_);
  if (round.decision.holds()) return;
  ++change_count_;
  changes_.push_back({.time = round.time, .decision = round.decision});
  if (changes_.size() >= 2 * sim::kMaxReportedChanges) KeepLargestChanges();
}

void Timeline::Finish(std::span<const sim::Job> jobs, const sim::Score& score) {
  KeepLargestChanges();
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    double& longest = longest_waits_[static_cast<std::size_t>(jobs[i].arrival / slices_.width)];
    longest = std::max(longest, Seconds(score.waits[i]).count());
  }
}

// Keeps the largest change in each of kMaxReportedChanges equal parts of the time.
void Timeline::KeepLargestChanges() {
  if (changes_.size() <= sim::kMaxReportedChanges) return;
  const Millis part =
      changes_.back().time / static_cast<std::int64_t>(sim::kMaxReportedChanges) + Millis(1);
  const auto size = [](const Change& change) {
    return std::abs(change.decision.target_instances - change.decision.current_instances);
  };
  std::vector<Change> kept;
  for (const Change& change : changes_) {
    if (kept.empty() || kept.back().time / part != change.time / part) {
      kept.push_back(change);
    } else if (size(change) > size(kept.back())) {
      kept.back() = change;
    }
  }
  changes_ = std::move(kept);
}

}  // namespace bellows::internal
