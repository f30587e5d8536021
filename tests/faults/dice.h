// Randomness that is the same on every platform, which the standard distributions are not.

#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <random>

#include "bellows/model/time.h"

namespace bellows::faults {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  // Both ends included.
  int Between(int least, int most) {
    const auto choices = static_cast<std::uint64_t>(most - least) + 1;
    return least + static_cast<int>(((engine_() >> 32U) * choices) >> 32U);
  }

  bool Chance(double share) { return static_cast<double>(engine_() >> 11U) * 0x1p-53 < share; }

  Duration UpTo(std::chrono::milliseconds most) {
    return std::chrono::milliseconds(Between(1, static_cast<int>(most.count())));
  }

  template <typename T>
  T OneOf(std::initializer_list<T> choices) {
    return choices.begin()[Between(0, static_cast<int>(choices.size()) - 1)];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace bellows::faults
