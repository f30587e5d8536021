#include "control/runtime/timetable.h"

#include <algorithm>
#include <utility>

namespace bellows::internal {
namespace {

constexpr int kPhases = 256;
// About 256 / the golden ratio: any number of pools is spread evenly.
constexpr int kPhaseStride = 159;

// Rounded down to a whole step, so that pools with the same phase are due together.
Time FirstDue(Time now, Duration interval, int phase) {
  const Duration step = std::max(interval / kPhases, Duration(1));
  if (phase == 0) return now;
  return After(now - now.time_since_epoch() % step, step * phase);
}

// The first beat of its cadence after `now`.
Time NextBeat(Time due, Duration interval, Time now) {
  if (due > now) return std::min(due, After(now, interval));  // The interval may have shrunk.
  return After(now, interval - Elapsed(due, now) % interval);
}

}  // namespace

void Timetable::Add(const PoolPtr& pool, std::size_t pools) {
  pool->phase = phase_;
  // In a large manager, pools added in a row share a phase: they lie close in memory.
  if (++pools_in_phase_ > pools / kPhases) {
    pools_in_phase_ = 0;
    phase_ = static_cast<std::uint8_t>(phase_ + kPhaseStride);
  }
  pool->queued = queue_.emplace(now_, pool);
}

void Timetable::Wake(Pool& pool) {
  pool.woken = true;
  if (!pool.queued || (*pool.queued)->first <= now_) return;
  Take(pool);
  Enqueue(pool);
}

bool Timetable::Take(Pool& pool) {
  if (!pool.queued) return false;
  pool.node = queue_.extract(*std::exchange(pool.queued, std::nullopt));
  return true;
}

std::optional<Time> Timetable::NextDue() const {
  return queue_.empty() ? std::nullopt : std::optional(queue_.begin()->first);
}

Timetable::Pool* Timetable::TakeDue(Time now, std::uint64_t pass) {
  now_ = std::max(now_, now);
  while (!queue_.empty() && queue_.begin()->first <= now_) {
    Pool& pool = *queue_.begin()->second;
    if (pass != 0 && pool.last_pass == pass) break;
    Take(pool);
    if (!pool.due) pool.due = FirstDue(now_, pool.controller->interval(), pool.phase);
    if (std::exchange(pool.woken, false) || *pool.due <= now_) {
      pool.last_pass = pass;
      return &pool;
    }
    Enqueue(pool);
  }
  return nullptr;
}

void Timetable::Return(Pool& pool, Time now) {
  now_ = std::max(now_, now);
  pool.due = NextBeat(*pool.due, pool.controller->interval(), now_);
  Enqueue(pool);
}

Timetable::PoolPtr Timetable::Retire(Pool& pool) {
  const Queue::node_type node = std::move(pool.node);
  return node.mapped();
}

void Timetable::Enqueue(Pool& pool) {
  // A woken pool goes behind those that are already due, so that it cannot starve them.
  pool.node.key() = pool.woken ? now_ : *pool.due;
  pool.queued = queue_.insert(queue_.end(), std::move(pool.node));
}

}  // namespace bellows::internal
