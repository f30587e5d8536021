#include "console.h"

#include <fmt/core.h>
#include <unistd.h>

#include <iostream>
#include <utility>

#include "bellows/model/explain.h"

namespace job_server {

Console::Console(const Dispatcher& dispatcher)
    : dispatcher_(dispatcher), on_terminal_(isatty(STDOUT_FILENO) != 0) {}

void Console::OnRound(std::string_view /*pool*/, const bellows::RoundReport& report) {
  const bellows::Decision& decision = report.decision;
  const bellows::RoundReport previous = std::exchange(previous_, report);
  // A hold is printed when its reason is new, not in every round that repeats it.
  if (!decision.holds() || decision.cause.reason != previous.decision.cause.reason ||
      decision.held_by != previous.decision.held_by) {
    Say(Explain(decision));
  }
  if (!report.error.ok() && report.error != previous.error)
    Say(std::string(report.error.message()));

  const auto now = std::chrono::steady_clock::now();
  if (!on_terminal_ || (live_line_shown_ && now - last_drawn_ < std::chrono::milliseconds(100))) {
    return;
  }
  last_drawn_ = now;
  live_line_shown_ = true;
  const bellows::Load load = dispatcher_.load();
  std::cout << fmt::format(
                   "\r\033[Kqueued {}  running {}  done {} | ready {}  booting {}  draining {}",
                   load.queued, load.busy_slots, dispatcher_.tally().done,
                   report.status.ready_instances, report.status.booting_instances,
                   report.status.draining_instances)
            << std::flush;
}

void Console::OnEvent(std::string_view /*pool*/, const bellows::Event& event) {
  using Kind = bellows::Event::Kind;
  const bool routine = event.kind == Kind::kLaunched || event.kind == Kind::kReady ||
                       event.kind == Kind::kDrainStarted || event.kind == Kind::kReleased;
  if (!routine) Say(Explain(event));
}

void Console::Say(const std::string& text) {
  EraseLiveLine();
  const bellows::Seconds now = dispatcher_.Now().time_since_epoch();
  std::cout << fmt::format("{:7.1f}s  {}", now.count(), text) << std::endl;
}

void Console::EraseLiveLine() {
  if (std::exchange(live_line_shown_, false)) std::cout << "\r\033[K" << std::flush;
}

}  // namespace job_server
