// Prints each decision with its reason and, on a terminal, a live line of queue and pool size.

#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "bellows/control/metrics_sink.h"
#include "dispatcher.h"

namespace job_server {

class Console final : public bellows::MetricsSink {
 public:
  explicit Console(const Dispatcher& dispatcher);

  void OnRound(std::string_view pool, const bellows::RoundReport& report) override;
  void OnEvent(std::string_view pool, const bellows::Event& event) override;

  // One line, stamped with the load's time.
  void Say(const std::string& text);
  void EraseLiveLine();

 private:
  const Dispatcher& dispatcher_;
  bool on_terminal_;
  bool live_line_shown_ = false;
  std::chrono::steady_clock::time_point last_drawn_{};
  bellows::RoundReport previous_;
};

}  // namespace job_server
