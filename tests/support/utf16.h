#pragma once

#include <string>
#include <string_view>

namespace bellows::support {

// The bytes of a file that holds `text` in UTF-16.
inline std::string Utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8U : unit & 0xFFU);
    bytes += static_cast<char>(big_endian ? unit & 0xFFU : unit >> 8U);
  }
  return bytes;
}

}  // namespace bellows::support
