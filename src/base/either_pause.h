#pragma once

#include "bellows/model/snapshot.h"

namespace bellows::internal {

// Every direction that either suspends.
constexpr Paused EitherPause(Paused a, Paused b) {
  if (a == Paused::kNo || a == b) return b;
  return b == Paused::kNo ? a : Paused::kFully;
}

}  // namespace bellows::internal
