// What was noted at each step of the last lead time, oldest first, in fixed storage.

#pragma once

#include <array>
#include <cstddef>

#include "bellows/model/time.h"
#include "bellows/strategy/archive.h"

namespace bellows::internal::adaptive {

// Rounds that come faster than this are taken together as one step.
inline constexpr int kMostStepsPerLead = 32;

template <typename Value>
class Recent {
 public:
  // Afterwards the oldest value is the one noted closest to `lead` ago.
  void Note(const Value& value, Seconds since_last, Seconds lead) {
    for (std::size_t i = 0; i < size_; ++i) entries_[Place(i)].age += since_last;
    while (size_ == kCapacity || (size_ > 1 && age(0) + age(1) > 2 * lead)) {
      first_ = Place(1);
      --size_;
    }
    entries_[Place(size_++)] = {.value = value};
  }

  void Clear() { size_ = 0; }

  std::size_t size() const { return size_; }
  const Value& operator[](std::size_t i) const { return entries_[Place(i)].value; }
  Seconds age(std::size_t i) const { return entries_[Place(i)].age; }

  void Persist(Archive& archive) {
    std::size_t size = size_;
    archive(size);
    if (!archive.Require(size <= kCapacity, "the history is too long")) return;
    size_ = size;
    for (std::size_t i = 0; i < size_; ++i)
      archive(entries_[Place(i)].age, entries_[Place(i)].value);
  }

 private:
  static constexpr std::size_t kCapacity = kMostStepsPerLead + 4;

  struct Entry {
    Value value{};
    Seconds age{};
  };

  std::size_t Place(std::size_t i) const { return (first_ + i) % kCapacity; }

  std::array<Entry, kCapacity> entries_{};
  std::size_t first_ = 0;
  std::size_t size_ = 0;
};

}  // namespace bellows::internal::adaptive
