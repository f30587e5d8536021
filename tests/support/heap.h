// Counts heap allocations. Linking heap.cc replaces the program's operator new.

#pragma once

#include <cstdint>

namespace bellows::support {

// Those that the calling thread has made.
std::int64_t Allocations();

}  // namespace bellows::support
