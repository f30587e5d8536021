#include "control/runtime/turn.h"

#include <utility>

namespace bellows::internal {
namespace {

thread_local const Turn* innermost_turn = nullptr;

}  // namespace

// While it lives, it lists this thread as waiting for a turn, unless that would close a circle.
// A listed thread keeps its own turns, so the chain cannot change while it is followed.
class Turn::Waiter {
 public:
  explicit Waiter(const Turn& wanted) : wanted_(wanted) {
    const std::lock_guard lock(list_mutex);
    for (const Waiter* link = this; link != nullptr && !deadlocked_;) {
      const std::thread::id holder = link->wanted_.holder_.load(std::memory_order_relaxed);
      deadlocked_ = holder == thread_;
      link = *PlaceOf(holder);
    }
    if (!deadlocked_) next_ = std::exchange(first, this);
  }
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;
  ~Waiter() {
    const std::lock_guard lock(list_mutex);
    if (!deadlocked_) *PlaceOf(thread_) = next_;
  }

  bool deadlocked() const { return deadlocked_; }

 private:
  static Waiter** PlaceOf(std::thread::id thread) {
    Waiter** place = &first;
    while (*place != nullptr && (*place)->thread_ != thread) place = &(*place)->next_;
    return place;
  }

  // Linked by hand, so that it still works for a controller that is destroyed at exit.
  static inline std::mutex list_mutex;
  static inline Waiter* first = nullptr;

  const Turn& wanted_;
  const std::thread::id thread_ = std::this_thread::get_id();
  Waiter* next_ = nullptr;
  bool deadlocked_ = false;
};

bool Turn::Take(std::unique_lock<std::mutex>& lock) {
  const auto is_free = [&] { return holder_.load(std::memory_order_relaxed) == std::thread::id(); };
  if (!is_free()) {
    const Waiter waiter(*this);
    if (waiter.deadlocked()) return false;
    given_.wait(lock, is_free);
  }
  holder_.store(std::this_thread::get_id(), std::memory_order_relaxed);
  outer_ = std::exchange(innermost_turn, this);
  return true;
}

void Turn::Give() {
  innermost_turn = outer_;
  holder_.store({}, std::memory_order_relaxed);
  given_.notify_all();
}

const Turn* Turn::Innermost() { return innermost_turn; }

}  // namespace bellows::internal
