// A std::shared_ptr that a constexpr struct may hold while it is null. It converts to and from
// one, so a host need never name it. Threads: as for std::shared_ptr.

#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace bellows {

template <typename T>
class Shared {
 public:
  constexpr Shared() = default;
  constexpr Shared(std::nullptr_t) {}
  Shared(std::shared_ptr<T> pointer) {
    if (pointer) held_.push_back(std::move(pointer));
  }

  operator std::shared_ptr<T>() const { return held_.empty() ? nullptr : held_.front(); }
  constexpr explicit operator bool() const { return !held_.empty(); }
  T* get() const { return held_.empty() ? nullptr : held_.front().get(); }
  T& operator*() const { return *get(); }
  T* operator->() const { return get(); }

  bool operator==(const Shared& other) const { return get() == other.get(); }

 private:
  // None or one. Unlike a std::optional, every compiler takes it for a literal type.
  std::vector<std::shared_ptr<T>> held_{};
};

}  // namespace bellows
