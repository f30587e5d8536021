// The sole use of one controller. Unlike a mutex it refuses a wait that could never end, as when
// a callback calls its own controller, or the callbacks of two controllers call each other's.
// Threads: Take() and Give() need the controller's mutex.

#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace bellows::internal {

class Turn {
 public:
  explicit Turn(const std::string& pool_name) : pool_name_(pool_name) {}

  // Waits for it, unless its holder is this thread or is waiting for this thread.
  [[nodiscard]] bool Take(std::unique_lock<std::mutex>& lock);
  // Turns are given back in the reverse of the order in which they were taken.
  void Give();
  bool held_by_this_thread() const {
    return holder_.load(std::memory_order_relaxed) == std::this_thread::get_id();
  }

  // The turns that the calling thread holds, from the latest outwards. Null at the end.
  static const Turn* Innermost();
  const Turn* outer() const { return outer_; }
  // The controller's own string, so its address tells pools of one name apart.
  const std::string& pool_name() const { return pool_name_; }

 private:
  class Waiter;

  const std::string& pool_name_;
  std::atomic<std::thread::id> holder_{};
  const Turn* outer_ = nullptr;
  std::condition_variable given_;
};

}  // namespace bellows::internal
