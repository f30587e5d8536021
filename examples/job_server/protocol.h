// What the server and a worker process say to each other, one message a packet.

#pragma once

#include <sys/socket.h>

#include <cerrno>
#include <chrono>
#include <cstdint>

namespace job_server {

// A worker finds its socket here.
inline constexpr int kWorkerSocket = 3;
// Bounds the messages in flight, so that a send never blocks.
inline constexpr int kMaxSlots = 64;

struct Message {
  enum class Kind : std::uint64_t {
    // From the server.
    kBoot,  // Take `duration` to boot; then poll once for each of `number` slots.
    kJob,   // Run the job `number` for `duration`.
    // From the worker.
    kPoll,         // One slot waits for a job, for as long as it takes.
    kDone,         // The job `number` has finished.
    kInterrupted,  // The job `number` was still running when the worker was told to go.
  };

  Kind kind = Kind::kPoll;
  std::int64_t number = 0;
  std::chrono::nanoseconds duration{};
};

// A peer that has died shows in the next Receive(), so a failure needs no handling here.
inline void Send(int socket, const Message& message) {
  while (send(socket, &message, sizeof message, MSG_NOSIGNAL) < 0 && errno == EINTR) {
  }
}

enum class Received : std::uint8_t { kMessage, kNothingYet, kClosed };

inline Received Receive(int socket, Message& message) {
  const ssize_t size = recv(socket, &message, sizeof message, MSG_DONTWAIT);
  if (size == sizeof message) return Received::kMessage;
  // A reset comes ahead of the peer's last messages, and the end of the stream after them.
  const bool more = size < 0 && (errno == EAGAIN || errno == EINTR || errno == ECONNRESET);
  return more ? Received::kNothingYet : Received::kClosed;
}

}  // namespace job_server
