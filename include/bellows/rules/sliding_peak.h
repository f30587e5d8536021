// The highest (or lowest) of the values noted within a span of time, in amortised constant time.
//
// Only values that can still become the peak are kept, so memory is bounded by the number of
// distinct values in the window, and nothing is allocated once warm. Times must not go back.
// Not API. Threads: one at a time.

#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "bellows/model/time.h"

namespace bellows::internal {

// `Less` orders values; the greatest is the peak, and the newest wins a tie.
template <typename Value, typename Less = std::less<Value>>
class SlidingPeak {
 public:
  void Note(Time now, const Value& value) {
    while (entries_.size() > first_ && !Less()(value, entries_.back().value)) entries_.pop_back();
    // Dropping the expired half at once keeps this amortised constant.
    if (first_ * 2 >= entries_.size()) Compact();
    entries_.push_back({now, value});
  }

  // Forgets values of at least this age.
  void Expire(Time now, Duration age) {
    while (first_ < entries_.size() && Elapsed(entries_[first_].time, now) >= age) ++first_;
  }

  std::optional<Value> peak() const {
    return first_ < entries_.size() ? std::optional(entries_[first_].value) : std::nullopt;
  }

  void Clear() {
    entries_.clear();
    first_ = 0;
  }

  template <typename Archive>
  void Persist(Archive& archive) {
    Compact();
    archive.Each(entries_, [&](Entry& entry) { archive(entry.time, entry.value); });
  }

 private:
  struct Entry {
    Time time{};
    Value value{};
  };

  void Compact() {
    entries_.erase(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(first_));
    first_ = 0;
  }

  std::vector<Entry> entries_;
  std::size_t first_ = 0;
};

template <typename Value>
using SlidingTrough = SlidingPeak<Value, std::greater<Value>>;

}  // namespace bellows::internal
