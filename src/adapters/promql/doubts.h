// Answers that are well formed, but may show less load than there is: those that are old, and those
// from just after an outage.

#pragma once

#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "adapters/promql/finding.h"

namespace bellows::internal::prom {

// Gives a finding with samples older than `max_age` a cause. They are taken out if the rest still
// says something; otherwise they stay, so that a strategy can tell stale from missing.
void DoubtOldSamples(Duration max_age, Finding& finding);

// Follows one query. Once a server is back, it takes a while to scrape every target, and a rate is
// too low until its range is full again.
class OutageWatch {
 public:
  explicit OutageWatch(const QueryText& query);

  void NoteFailure() { ++failures_; }
  // It has no series since no instance is ready, which is no outage.
  void NoteRest(std::optional<double> instant) {
    answered_ = instant;
    failures_ = 0;
  }
  // Fails while the answer may still be too low. `instant` is the server's, in Unix seconds.
  absl::Status NoteAnswer(double instant);

 private:
  Seconds longest_range_{};
  std::int64_t failures_ = 0;
  std::optional<double> answered_;
  double back_since_ = 0;
  double doubted_until_ = 0;
};

}  // namespace bellows::internal::prom
