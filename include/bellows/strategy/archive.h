// Carries a strategy's memory across a restart or an update. One function both saves and restores,
// so the two cannot drift apart:
//
//   void Persist(Archive& archive) override {
//     archive.Begin("my_strategy", 1);
//     archive(last_change_, history_);
//     archive.Require(history_.size() <= 60, "history is too long");
//   }
//
// A field may be a bool, an integer, an enum, a float or double, a chrono duration or time point, a
// std::string, a type with a Persist(Archive&) member, or an optional, vector or array of those.
// After the first error every call leaves its fields alone.
//
// The name given to Begin() is also how memory finds its owner when a policy is edited; see
// docs/saved-state.md. A wrapper persists its own fields first, and then what it wraps.
// Threads: one at a time.

#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/status/status.h"

namespace bellows {

namespace internal {

class PartMarks;

// Where one strategy's fields start. `subject` tells two of one name apart.
struct PartMark {
  std::size_t offset = 0;
  std::string name{};
  std::string subject{};
};

}  // namespace internal

class Archive {
 public:
  // For saving.
  Archive() = default;
  // For restoring from `bytes`, which must outlive the archive.
  explicit Archive(std::string_view bytes) : restoring_(true), unread_(bytes) {}

  bool restoring() const { return restoring_; }
  const absl::Status& status() const { return status_; }
  // What was saved so far.
  const std::string& bytes() const { return written_; }
  // What is left to restore.
  std::string_view unread() const { return unread_; }

  // Marks whose fields follow, and returns the version that they were saved with. Restoring fails
  // if they were saved under another name or by a later version.
  int Begin(std::string_view name, int version);

  // Fails a restore, giving `problem` as its cause, unless `condition` holds. Check whatever your
  // code relies on, such as indices and sizes. Returns whether all is well so far.
  bool Require(bool condition, std::string_view problem);

  template <typename... Fields>
  void operator()(Fields&... fields) {
    (Field(fields), ...);
  }

  // A vector of elements whose fields `persist(element)` passes to this archive.
  template <typename Element, typename PersistElement>
  void Each(std::vector<Element>& elements, PersistElement persist) {
    const std::size_t size = Size(elements.size());
    if (restoring_ && status_.ok()) elements.clear();
    for (std::size_t i = 0; i < size && status_.ok(); ++i) {
      // Grown as it is read, so that a false size cannot claim memory.
      persist(restoring_ ? elements.emplace_back() : elements[i]);
    }
  }

 private:
  friend class internal::PartMarks;

  void Integer(std::int64_t& value);
  void Field(double& value);
  void Field(std::string& value);
  std::size_t Size(std::size_t size);

  template <typename T>
  void Field(T& value) {
    if constexpr (std::is_enum_v<T>) {
      Via<std::underlying_type_t<T>>(value);
    } else if constexpr (std::is_integral_v<T>) {
      auto wide = static_cast<std::int64_t>(value);
      Integer(wide);
      const auto narrow = static_cast<T>(wide);
      if (Require(static_cast<std::int64_t>(narrow) == wide, "a number is out of range")) {
        value = narrow;
      }
    } else if constexpr (std::is_same_v<T, float>) {
      Via<double>(value);
    } else {
      value.Persist(*this);
    }
  }

  template <typename Stored, typename T>
  void Via(T& value) {
    auto stored = static_cast<Stored>(value);
    Field(stored);
    value = static_cast<T>(stored);
  }

  template <typename Rep, typename Period>
  void Field(std::chrono::duration<Rep, Period>& value) {
    Rep count = value.count();
    Field(count);
    value = std::chrono::duration<Rep, Period>(count);
  }

  template <typename Clock, typename Unit>
  void Field(std::chrono::time_point<Clock, Unit>& value) {
    Unit since_epoch = value.time_since_epoch();
    Field(since_epoch);
    value = std::chrono::time_point<Clock, Unit>(since_epoch);
  }

  template <typename T>
  void Field(std::optional<T>& value) {
    bool present = value.has_value();
    Field(present);
    if (!present) return value.reset();
    if (!value) value = T{};
    Field(*value);
  }

  template <typename T>
  void Field(std::vector<T>& values) {
    Each(values, [this](T& value) { this->Field(value); });
  }

  template <typename T, std::size_t N>
  void Field(std::array<T, N>& values) {
    for (T& value : values) Field(value);
  }

  bool restoring_ = false;
  std::string written_;
  std::string_view unread_;
  absl::Status status_;
  std::vector<internal::PartMark> marks_;
};

}  // namespace bellows
