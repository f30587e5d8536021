// A sink that keeps all that it is told, for a test to look at. Threads: any.

#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "bellows/control/metrics_sink.h"

namespace bellows::testing {

class RecordingSink final : public MetricsSink {
 public:
  void OnRound(std::string_view pool, const RoundReport& report) override;
  void OnEvent(std::string_view pool, const Event& event) override;
  void OnRemoved(std::string_view pool) override;

  // Each is oldest first, and covers all pools.
  std::vector<RoundReport> reports() const;
  std::vector<Event> events() const;
  std::vector<Event> events(Event::Kind kind) const;
  std::vector<std::string> removed_pools() const;

 private:
  mutable std::mutex mutex_;
  std::vector<RoundReport> reports_;
  std::vector<Event> events_;
  std::vector<std::string> removed_pools_;
};

}  // namespace bellows::testing
