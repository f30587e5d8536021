// The last few values of a series, in fixed storage.

#pragma once

#include <array>
#include <cstddef>

#include "bellows/strategy/archive.h"

namespace bellows::internal::adaptive {

template <typename Value, std::size_t N>
class Recent {
 public:
  // The place of the newest value. It still holds the oldest one, which it replaces.
  Value& Push() {
    newest_ = (newest_ + 1) % N;
    return values_[newest_];
  }

  // The value pushed `age` pushes before the newest one. `age` must be below N.
  Value& operator[](std::size_t age) { return values_[(newest_ + N - age) % N]; }
  const Value& operator[](std::size_t age) const { return values_[(newest_ + N - age) % N]; }

  void Fill(const Value& value) { values_.fill(value); }

  void Persist(Archive& archive) {
    for (std::size_t age = 0; age < N; ++age) archive((*this)[age]);
  }

 private:
  std::array<Value, N> values_{};
  std::size_t newest_ = 0;
};

}  // namespace bellows::internal::adaptive
