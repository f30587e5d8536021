// Lets a dispatcher and a scaler agree, without a lock, that an instance is done.
//
//   Job job = queue.LongPoll();
//   if (DrainGate::Ticket ticket = gate.TryEnter()) {
//     Run(job);              // The ticket is returned when it goes out of scope.
//   } else {
//     queue.PutBack(job);    // The gate closed during the poll.
//   }
//
// Closing and entering are atomic, so "closed with no tickets out" proves the instance idle until
// the gate reopens. Threads: every method of a gate is lock-free and may be called from any thread.
// A ticket may move between threads, and may outlive its gate.

#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "bellows/model/snapshot.h"

namespace bellows {

class DrainGate {
  // Everything is in one word, so that one read sees a consistent gate. From the lowest bit:
  // closed, gate destroyed, 24 bits of tickets out, and the tickets ever taken, which may wrap.
  using Word = std::atomic<std::uint64_t>;
  static constexpr std::uint64_t kClosed = 1;
  static constexpr std::uint64_t kDestroyed = 2;
  static constexpr std::uint64_t kOneOut = 4;
  static constexpr std::uint64_t kOneTaken = kOneOut << 24U;
  static constexpr std::uint64_t kOutMask = kOneTaken - kOneOut;

 public:
  class [[nodiscard]] Ticket {
   public:
    Ticket() = default;
    Ticket(Ticket&& other) noexcept : word_(std::exchange(other.word_, nullptr)) {}
    Ticket& operator=(Ticket&& other) noexcept {
      if (this != &other) {
        Return();
        word_ = std::exchange(other.word_, nullptr);
      }
      return *this;
    }
    ~Ticket() { Return(); }

    explicit operator bool() const { return word_ != nullptr; }

    // Gives it back early. Does nothing for an empty ticket.
    void Return() {
      Word* const word = std::exchange(word_, nullptr);
      if (word == nullptr) return;
      const std::uint64_t before = word->fetch_sub(kOneOut, std::memory_order_acq_rel);
      if ((before & (kDestroyed | kOutMask)) == (kDestroyed | kOneOut)) Free(word);
    }

   private:
    friend class DrainGate;
    explicit Ticket(Word* word) : word_(word) {}

    Word* word_ = nullptr;
  };

  struct View {
    bool closed = false;
    int tickets_out = 0;
    std::int64_t tickets_taken = 0;

    bool drained() const { return closed && tickets_out == 0; }
  };

  DrainGate();
  DrainGate(const DrainGate&) = delete;
  DrainGate& operator=(const DrainGate&) = delete;
  ~DrainGate();

  // An empty ticket if the gate is closed, or has 16,777,215 tickets out.
  Ticket TryEnter() {
    std::uint64_t word = word_->load(std::memory_order_relaxed);
    do {
      if ((word & kClosed) != 0 || (word & kOutMask) == kOutMask) return {};
    } while (!word_->compare_exchange_weak(word, word + kOneOut + kOneTaken,
                                           std::memory_order_acquire, std::memory_order_relaxed));
    return Ticket(word_);
  }

  void Close() { word_->fetch_or(kClosed, std::memory_order_acq_rel); }
  void Reopen() { word_->fetch_and(~kClosed, std::memory_order_acq_rel); }

  View view() const {
    const std::uint64_t word = word_->load(std::memory_order_acquire);
    return {.closed = (word & kClosed) != 0,
            .tickets_out = static_cast<int>((word & kOutMask) / kOneOut),
            .tickets_taken = static_cast<std::int64_t>(word / kOneTaken)};
  }

  // Completes an instance for a snapshot: its busy slots, its jobs started and, if the gate is
  // closed and the instance has not failed, the state kDraining.
  Instance Describe(Instance instance) const;

 private:
  static void Free(Word* word);

  // On the heap, freed by whichever goes last: the gate or its last ticket.
  Word* word_;
};

}  // namespace bellows
