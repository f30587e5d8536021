#include "process.h"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <string>

#include "protocol.h"

namespace job_server {

absl::StatusOr<std::unique_ptr<Process>> Process::Spawn() {
  std::string program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("job_worker");
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
    return absl::ErrnoToStatus(errno, "cannot make a socket");
  }
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, sockets[1], kWorkerSocket);
  // In a group of its own, so that Ctrl-C reaches the server alone.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  pid_t pid = 0;
  std::array<char*, 2> arguments = {program.data(), nullptr};
  const int error =
      posix_spawn(&pid, program.c_str(), &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  close(sockets[1]);
  if (error != 0) {
    close(sockets[0]);
    return absl::ErrnoToStatus(error, "cannot start " + program);
  }
  return std::make_unique<Process>(pid, sockets[0]);
}

Process::~Process() {
  Kill();
  while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
  close(socket_);
}

void Process::AskToExit() const { shutdown(socket_, SHUT_WR); }

void Process::Kill() const { kill(pid_, SIGKILL); }

}  // namespace job_server
