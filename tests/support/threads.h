// For tests on real threads. They wait for what must happen, so a failure may show as a hang.

#pragma once

#include <chrono>
#include <functional>
#include <latch>
#include <thread>
#include <utility>
#include <vector>

namespace bellows::support {

// Makes a callback hang until the test lets it go.
class Hang {
 public:
  // For the callback. Only the first call hangs.
  void Enter() {
    if (std::exchange(entered_once_, true)) return;
    entered_.count_down();
    released_.wait();
  }

  void AwaitEntry() { entered_.wait(); }
  void Release() { released_.count_down(); }
  // Gives a call that ought to be waiting the chance to return too early. No test needs the pause
  // in order to pass.
  void ReleaseAfterAPause() {
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    Release();
  }

 private:
  bool entered_once_ = false;
  std::latch entered_{1};
  std::latch released_{1};
};

// Runs `body(thread)` on this many threads, which start together, and waits for them.
inline void RunTogether(int threads, const std::function<void(int)>& body) {
  std::latch start(threads);
  std::vector<std::jthread> running;
  running.reserve(static_cast<std::size_t>(threads));
  for (int thread = 0; thread < threads; ++thread) {
    running.emplace_back([&, thread] {
      start.arrive_and_wait();
      body(thread);
    });
  }
}

inline void Await(const std::function<bool()>& condition) {
  while (!condition()) std::this_thread::sleep_for(std::chrono::microseconds(200));
}

}  // namespace bellows::support
