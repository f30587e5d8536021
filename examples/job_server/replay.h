// Plays a load into the dispatcher, and kills workers on the way if asked to.

#pragma once

#include <cstddef>
#include <random>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bellows/sim/job.h"
#include "dispatcher.h"

namespace job_server {

// With no file, two bursts on a trickle of jobs.
absl::StatusOr<std::vector<bellows::sim::Job>> LoadJobs(const std::string& trace_file);

class Replay {
 public:
  Replay(std::vector<bellows::sim::Job> jobs, int kills);

  // Does all that is due by now.
  void Advance(Dispatcher& dispatcher);
  bellows::Time next_arrival() const;
  bool all_submitted() const { return next_job_ == jobs_.size(); }
  int killed_workers() const { return static_cast<int>(next_kill_); }

 private:
  std::vector<bellows::sim::Job> jobs_;
  std::size_t next_job_ = 0;
  std::mt19937_64 random_{std::random_device()()};
  std::vector<bellows::Time> kills_;
  std::size_t next_kill_ = 0;
};

}  // namespace job_server
