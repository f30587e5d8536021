// Pins the place, type and default of a struct's fields:
//
//   Fields status(&PoolStatus::rival_controller);  // Or Fields<PoolStatus>(), for its first field.
//   EXPECT_EQ(status.Next<int>(&PoolStatus::broken_instances), 0);

#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <typeinfo>

namespace compat {

template <typename Struct>
class Fields {
 public:
  Fields() = default;
  template <typename Type>
  explicit Fields(Type Struct::*previous) : end_(OffsetOf(previous) + sizeof(Type)) {}

  // Returns its default. Fails unless only padding lies between it and the previous field.
  template <typename Type>
  const Type& Next(Type Struct::*field) {
    const std::size_t start = (end_ + alignof(Type) - 1) / alignof(Type) * alignof(Type);
    EXPECT_EQ(OffsetOf(field), start) << "a field of " << typeid(Struct).name() << " has moved";
    end_ = OffsetOf(field) + sizeof(Type);
    return defaults_.*field;
  }

 private:
  template <typename Type>
  std::size_t OffsetOf(Type Struct::*field) const {
    const auto bytes = [](const void* object) { return static_cast<const char*>(object); };
    return static_cast<std::size_t>(bytes(&(defaults_.*field)) - bytes(&defaults_));
  }

  Struct defaults_{};
  std::size_t end_ = 0;
};

}  // namespace compat
