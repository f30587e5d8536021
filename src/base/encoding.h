// Turns a file's bytes into UTF-8 text. They are UTF-8 already, or UTF-16 as Windows saves it.
//
// What is malformed stays malformed, and a byte order mark stays as U+FEFF. So a stray byte in a
// comment does no harm, and one in a value is refused by whoever reads that value.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace bellows::internal {

inline constexpr std::string_view kByteOrderMark = "\uFEFF";

enum class Encoding : std::uint8_t { kUtf8, kUtf16Little, kUtf16Big };

// By the byte order mark, or by the zero bytes of the first two characters.
Encoding EncodingOf(std::string_view first_bytes);

// Takes all whole characters off `bytes`. What is left belongs before the next bytes of a stream.
absl::StatusOr<std::string> TakeText(std::string_view& bytes, Encoding encoding);

// A whole file. An error completes "the file is ...".
absl::StatusOr<std::string> DecodeText(std::string_view bytes);

}  // namespace bellows::internal
