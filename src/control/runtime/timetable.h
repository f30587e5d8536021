// When each of a manager's pools is next due. One thread at a time.

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "bellows/control/controller.h"
#include "bellows/model/time.h"

namespace bellows::internal {

class Timetable {
 public:
  struct Pool;
  using PoolPtr = std::shared_ptr<Pool>;
  // A round's node is reused for the next, which nearly always belongs at the end: constant time
  // and no allocation.
  using Queue = std::multimap<Time, PoolPtr>;

  struct Pool {
    std::shared_ptr<Controller> controller;
    // Its place in the queue or, while it is taken, the node that it returns with.
    std::optional<Queue::iterator> queued;
    Queue::node_type node;
    // Of its next regular round. Unset until the time is known.
    std::optional<Time> due;
    // Where in its interval its rounds fall, in 256ths.
    std::uint8_t phase = 0;
    bool woken = false;
    bool removed = false;
    // It has stopped, and the manager has let go of its controller.
    bool retired = false;
    std::uint64_t last_pass = 0;
  };

  // `pools` is how many there are.
  void Add(const PoolPtr& pool, std::size_t pools);
  void Wake(Pool& pool);
  // Takes it out of turn. False if it is taken already.
  bool Take(Pool& pool);

  std::optional<Time> NextDue() const;
  // The pool whose turn has come, or null. Within a `pass` other than zero none comes twice.
  Pool* TakeDue(Time now, std::uint64_t pass);
  // After its round, which ended at `now`.
  void Return(Pool& pool, Time now);
  // Instead of Return(). Hands over the timetable's share of the pool.
  static PoolPtr Retire(Pool& pool);

 private:
  void Enqueue(Pool& pool);

  Queue queue_;
  Time now_{};
  std::uint8_t phase_ = 0;
  std::size_t pools_in_phase_ = 0;
};

}  // namespace bellows::internal
