// A worker process: it boots, long-polls the server for jobs, and "runs" each by waiting out its
// duration. It ends when the server closes the socket, so it cannot outlive the server.

#include <chrono>
#include <cstdint>
#include <map>

#include "protocol.h"
#include "wait.h"

namespace {

using job_server::kWorkerSocket;
using job_server::Message;
using job_server::Received;
using Clock = std::chrono::steady_clock;

// What is under way, by the time at which it ends.
using Agenda = std::multimap<Clock::time_point, Message>;

void Finish(const Message& task) {
  const bool booted = task.kind == Message::Kind::kBoot;
  if (!booted) job_server::Send(kWorkerSocket, {Message::Kind::kDone, task.number});
  for (std::int64_t slot = 0; slot < (booted ? task.number : 1); ++slot) {
    job_server::Send(kWorkerSocket, {Message::Kind::kPoll});
  }
}

}  // namespace

int main() {
  Agenda agenda;
  for (Received received = Received::kNothingYet; received != Received::kClosed;) {
    pollfd server = {.fd = kWorkerSocket, .events = POLLIN, .revents = 0};
    job_server::WaitForInput({&server, 1}, agenda.empty() ? std::chrono::hours(1)
                                                          : agenda.begin()->first - Clock::now());
    Message task;
    received = job_server::Receive(kWorkerSocket, task);
    if (received == Received::kMessage) agenda.emplace(Clock::now() + task.duration, task);
    while (!agenda.empty() && agenda.begin()->first <= Clock::now()) {
      Finish(agenda.extract(agenda.begin()).mapped());
    }
  }
  for (const auto& [end, task] : agenda) {
    if (task.kind != Message::Kind::kJob) continue;
    job_server::Send(kWorkerSocket, {Message::Kind::kInterrupted, task.number});
  }
}
