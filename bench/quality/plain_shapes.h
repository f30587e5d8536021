// How the plain loads rise and fall.

#pragma once

#include <chrono>
#include <cmath>
#include <functional>
#include <string_view>
#include <vector>

#include "base/split_mix.h"

namespace bellows::quality {

struct PlainShape {
  std::string_view name{};
  std::chrono::seconds span{};
  // The rate of arrivals at a time, where 1 is the ordinary level.
  std::function<double(std::chrono::seconds)> level{};
};

// Always the same ten, in the same order. Those that do not follow the clock last 600 boots.
std::vector<PlainShape> DrawPlainShapes(std::chrono::seconds boot, internal::SplitMix& random);

// With a mean of 1.
inline double DrawExponential(internal::SplitMix& random) {
  return -std::log(1 - random.Uniform());
}

}  // namespace bellows::quality
