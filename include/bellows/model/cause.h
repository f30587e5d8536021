// The evidence behind a proposal, kept as numbers until someone asks for text:
//
//   Cause{.reason = Reason::kBacklog, .text = "backlog of {} for {}", .facts = {queued, age}}
//
// A Cause owns all that it refers to and never allocates. Threads: plain values.

#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "bellows/model/reason.h"
#include "bellows/model/time.h"

namespace bellows {

// A number with its unit. Converts from any number or chrono duration.
struct Fact {
  enum class Unit : std::uint8_t { kNumber, kSeconds, kShare };

  constexpr Fact() = default;
  template <typename Number>
  requires std::is_arithmetic_v<Number>
  constexpr Fact(Number number) : value(static_cast<double>(number)) {}
  template <typename Rep, typename Period>
  constexpr Fact(std::chrono::duration<Rep, Period> duration)
      : value(Seconds(duration).count()), unit(Unit::kSeconds) {}

  // 0.25 reads as "25%".
  static constexpr Fact Share(double share) {
    Fact fact(share);
    fact.unit = Unit::kShare;
    return fact;
  }

  bool operator==(const Fact&) const = default;

  double value = 0;
  Unit unit = Unit::kNumber;
};

// A string literal. Nothing else converts to it, so it cannot dangle.
class Literal {
 public:
  constexpr Literal() = default;
  consteval Literal(const char* text) : text_(text) {}

  constexpr std::string_view view() const { return text_; }
  constexpr bool operator==(const Literal& other) const { return view() == other.view(); }

 private:
  const char* text_ = "";
};

namespace internal {

// At most the first `bytes` of `text`, and never a part of a UTF-8 character.
constexpr std::string_view CutText(std::string_view text, std::size_t bytes) {
  while (bytes > 0 && bytes < text.size() && (text[bytes] & 0xC0) == 0x80) --bytes;
  return text.substr(0, bytes);
}

}  // namespace internal

// A copy of a name, cut to its first kMaxBytes.
class ShortName {
 public:
  static constexpr std::size_t kMaxBytes = 47;

  constexpr ShortName() = default;
  template <std::convertible_to<std::string_view> Text>
  constexpr ShortName(const Text& text) {
    const std::string_view name = internal::CutText(text, kMaxBytes);
    std::copy(name.begin(), name.end(), bytes_.begin());
    size_ = static_cast<std::uint8_t>(name.size());
  }

  constexpr std::string_view view() const { return {bytes_.data(), size_}; }
  bool operator==(const ShortName&) const = default;

 private:
  std::array<char, kMaxBytes> bytes_{};
  std::uint8_t size_ = 0;
};

struct Cause {
  Reason reason = Reason::kCustom;
  // Each "{}" stands for the next fact, and "{subject}" for the subject. Empty: the reason's name.
  Literal text{};
  std::array<Fact, 4> facts{};
  // The signal, window or other named thing that this is about.
  ShortName subject{};

  bool operator==(const Cause&) const = default;
};

}  // namespace bellows
