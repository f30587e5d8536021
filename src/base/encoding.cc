#include "base/encoding.h"

#include <iconv.h>

#include <cerrno>
#include <cstddef>
#include <utility>

namespace bellows::internal {

Encoding EncodingOf(std::string_view first_bytes) {
  const auto zeros_from = [&](std::size_t i) {
    return first_bytes.size() >= 4 && first_bytes[i] == 0 && first_bytes[i + 2] == 0 &&
           first_bytes[1 - i] != 0;
  };
  if (first_bytes.starts_with("\xFE\xFF") || zeros_from(0)) return Encoding::kUtf16Big;
  if (first_bytes.starts_with("\xFF\xFE") || zeros_from(1)) return Encoding::kUtf16Little;
  return Encoding::kUtf8;
}

absl::StatusOr<std::string> TakeText(std::string_view& bytes, Encoding encoding) {
  if (encoding == Encoding::kUtf8) return std::string(std::exchange(bytes, {}));
  // Two bytes of UTF-16 make at most three of UTF-8.
  std::string text(bytes.size() / 2 * 3, '\0');
  iconv_t converter =
      iconv_open("UTF-8", encoding == Encoding::kUtf16Big ? "UTF-16BE" : "UTF-16LE");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    return absl::UnimplementedError("in UTF-16, which this system cannot read; save it as UTF-8");
  }
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  std::size_t left = bytes.size();
  std::size_t room = text.size();
  while (left > 0 && iconv(converter, &in, &left, &out, &room) == SIZE_MAX && errno == EILSEQ) {
    // Half of a surrogate pair becomes a byte that UTF-8 does not have.
    in += 2;
    left -= 2;
    *out++ = '\xFF';
    --room;
  }
  iconv_close(converter);
  bytes.remove_prefix(bytes.size() - left);
  text.resize(text.size() - room);
  return text;
}

absl::StatusOr<std::string> DecodeText(std::string_view bytes) {
  absl::StatusOr<std::string> text = TakeText(bytes, EncodingOf(bytes));
  if (text.ok() && text->find('\0') != std::string::npos) {
    return absl::InvalidArgumentError("not text: it holds a zero byte; save it as UTF-8");
  }
  if (text.ok() && !bytes.empty()) {
    return absl::InvalidArgumentError("in UTF-16, but ends within a character; save it as UTF-8");
  }
  return text;
}

}  // namespace bellows::internal
