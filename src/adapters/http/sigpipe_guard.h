// Keeps a write to a broken socket from killing the host. Some releases of libcurl let OpenSSL
// make such writes, and their own remedy changes how the whole process handles the signal.

#pragma once

#include <pthread.h>

#include <cerrno>
#include <csignal>
#include <ctime>

namespace bellows::internal {

// While it lives, a SIGPIPE that this thread raises is dropped. Other threads are not affected.
class SigpipeGuard {
 public:
  SigpipeGuard() {
    sigemptyset(&sigpipe_);
    sigaddset(&sigpipe_, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &sigpipe_, &former_mask_);
    sigset_t pending;
    was_pending_ = sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE) == 1;
  }
  SigpipeGuard(const SigpipeGuard&) = delete;
  SigpipeGuard& operator=(const SigpipeGuard&) = delete;

  ~SigpipeGuard() {
    // One that was already waiting is the host's.
    if (!was_pending_) DropPending();
    pthread_sigmask(SIG_SETMASK, &former_mask_, nullptr);
  }

 private:
  void DropPending() const {
    // macOS lacks sigtimedwait, and there libcurl turns the signal off for each socket.
#ifndef __APPLE__
    const timespec no_wait{};
    while (sigtimedwait(&sigpipe_, nullptr, &no_wait) < 0 && errno == EINTR) {
    }
#endif
  }

  sigset_t sigpipe_{};
  sigset_t former_mask_{};
  bool was_pending_ = false;
};

}  // namespace bellows::internal
