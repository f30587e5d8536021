// A run over time, boiled down to what a page can show.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "bellows/model/decision.h"
#include "bellows/sim/job.h"
#include "bellows/sim/simulator.h"

namespace bellows::internal {

// Equal slices of time, from 0 until the last job would end if none waited.
struct TimeSlices {
  static TimeSlices For(std::span<const sim::Job> jobs);

  // Adds `level` to the mean of each slice, for the part that it shares with [from, until).
  void Spread(sim::Millis from, sim::Millis until, double level, std::vector<double>& means) const;

  sim::Millis width{1};
  std::size_t count = 1;
};

// The slots that would be busy if no job waited, as a mean for each slice.
std::vector<double> DemandSlots(std::span<const sim::Job> jobs, const TimeSlices& slices);

class Timeline {
 public:
  struct Change {
    sim::Millis time{};
    Decision decision{};
  };

  Timeline(const TimeSlices& slices, const sim::Options& options);

  void AddRound(const sim::Round& round);
  void Finish(std::span<const sim::Job> jobs, const sim::Score& score);

  const std::vector<double>& ready_slots() const { return ready_slots_; }
  // In seconds, of the jobs that arrived in each slice.
  const std::vector<double>& longest_waits() const { return longest_waits_; }
  // At most kMaxReportedChanges of them, out of change_count().
  const std::vector<Change>& changes() const { return changes_; }
  std::int64_t change_count() const { return change_count_; }

 private:
  void KeepLargestChanges();

  TimeSlices slices_;
  sim::Millis interval_;
  int slots_per_instance_;
  std::vector<double> ready_slots_;
  std::vector<double> longest_waits_;
  std::vector<Change> changes_;
  std::int64_t change_count_ = 0;
};

}  // namespace bellows::internal
