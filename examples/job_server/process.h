// A worker process and the server's end of its socket.

#pragma once

#include <sys/types.h>

#include <memory>

#include "absl/status/statusor.h"

namespace job_server {

class Process {
 public:
  // Runs the program job_worker from beside this one.
  static absl::StatusOr<std::unique_ptr<Process>> Spawn();

  Process(pid_t pid, int socket) : pid_(pid), socket_(socket) {}
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  // Kills it if need be, and reaps it.
  ~Process();

  int socket() const { return socket_; }
  // It reports the jobs that this cuts off, and exits.
  void AskToExit() const;
  void Kill() const;

 private:
  pid_t pid_;
  int socket_;
};

}  // namespace job_server
