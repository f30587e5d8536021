#include "bellows/testing/recording_sink.h"

namespace bellows::testing {

void RecordingSink::OnRound(std::string_view /*pool*/, const RoundReport& report) {
  const std::lock_guard lock(mutex_);
  reports_.push_back(report);
}

void RecordingSink::OnEvent(std::string_view /*pool*/, const Event& event) {
  const std::lock_guard lock(mutex_);
  events_.push_back(event);
}

void RecordingSink::OnRemoved(std::string_view pool) {
  const std::lock_guard lock(mutex_);
  removed_pools_.emplace_back(pool);
}

std::vector<RoundReport> RecordingSink::reports() const {
  const std::lock_guard lock(mutex_);
  return reports_;
}

std::vector<Event> RecordingSink::events() const {
  const std::lock_guard lock(mutex_);
  return events_;
}

std::vector<Event> RecordingSink::events(Event::Kind kind) const {
  std::vector<Event> matching = events();
  std::erase_if(matching, [&](const Event& event) { return event.kind != kind; });
  return matching;
}

std::vector<std::string> RecordingSink::removed_pools() const {
  const std::lock_guard lock(mutex_);
  return removed_pools_;
}

}  // namespace bellows::testing
