// Pins the values of an enum, and their names. Values may be added only at the end.

#pragma once

#include <initializer_list>
#include <string>

namespace compat {

template <typename Enum>
constexpr bool InOrder(std::initializer_list<Enum> values) {
  int expected = 0;
  for (const Enum value : values) {
    if (static_cast<int>(value) != expected++) return false;
  }
  return true;
}

// Each name, followed by a space.
template <typename Enum>
std::string NamesInOrder(std::initializer_list<Enum> values) {
  if (!InOrder(values)) return "out of order";
  std::string names;
  for (const Enum value : values) names.append(Name(value)).append(" ");
  return names;
}

// The same for values that a later release added, the first of which has the number `first`.
template <typename Enum>
std::string NamesFrom(int first, std::initializer_list<Enum> values) {
  std::string names;
  for (const Enum value : values) {
    if (static_cast<int>(value) != first++) return "out of order";
    names.append(Name(value)).append(" ");
  }
  return names;
}

}  // namespace compat
