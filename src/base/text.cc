#include "base/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>

#include "absl/strings/ascii.h"
#include "bellows/model/explain.h"

namespace bellows::internal {
namespace {

// Edits from one to the other, where swapping two neighbours is one edit. Gives up at `limit`.
std::size_t EditDistance(std::string_view a, std::string_view b, std::size_t limit) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> old = older;
  std::vector<std::size_t> row = older;
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] =
          std::min(std::min(old[j], row[j - 1]) + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1));
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
    if (*std::min_element(row.begin(), row.end()) >= limit) return limit;
  }
  return row.back();
}

// The length of the UTF-8 character that `text` starts with, or zero if it is malformed.
std::size_t Utf8Length(std::string_view text) {
  const unsigned lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return 1;
  const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  unsigned code = lead & (0x7FU >> length);
  for (const char c : text.substr(1, length - 1)) {
    const unsigned byte = static_cast<unsigned char>(c);
    if ((byte & 0xC0U) != 0x80) return 0;
    code = code << 6U | (byte & 0x3FU);
  }
  constexpr std::array<unsigned, 5> kLeast = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code < 0xE000;
  return code >= kLeast[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

}  // namespace

std::string_view TrimSpace(std::string_view text) {
  static constexpr std::array<std::string_view, 11> kSpaces = {
      " ", "\t", "\r", "\n", "\f", "\v", "\u00A0", "\u202F", "\u3000", "\u200B", "\uFEFF"};
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : kSpaces) {
      while (text.starts_with(space)) text.remove_prefix(space.size());
      while (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string LowerAscii(std::string_view text) {
  return absl::AsciiStrToLower({text.data(), text.size()});
}

std::string NormalKey(std::string_view key) {
  std::string normal = LowerAscii(TrimSpace(key));
  std::replace_if(
      normal.begin(), normal.end(), [](char c) { return c == '-' || c == ' '; }, '_');
  return normal;
}

std::vector<std::string_view> SplitList(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    const std::string_view part = TrimSpace(text.substr(start, end - start));
    if (!part.empty()) parts.push_back(part);
    start = end + 1;
  }
  return parts;
}

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

std::optional<std::int64_t> ParseWhole(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && IsAsciiDigit(text[1])) text.remove_prefix(1);
  std::int64_t value = 0;
  const char* const end = text.data() + text.size();
  const std::from_chars_result result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

bool IsUtf8(std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = Utf8Length(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string QuotedText(std::string_view text) {
  constexpr std::size_t kLongest = 80;
  std::string shown;
  while (!text.empty() && shown.size() < kLongest) {
    const std::size_t length = Utf8Length(text);
    shown += length == 0 ? "\uFFFD" : text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return '"' + Printable(shown) + (text.empty() ? "\"" : "...\"");
}

std::string Alternatives(const std::vector<std::string>& words) {
  std::string text;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i > 0) text += i + 1 == words.size() ? " or " : ", ";
    text += words[i];
  }
  return text;
}

std::optional<std::size_t> NearestWord(std::string_view word,
                                       const std::vector<std::string>& candidates) {
  std::optional<std::size_t> nearest;
  std::size_t least = std::clamp<std::size_t>(word.size() / 3, 2, 8) + 1;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const std::string& candidate = candidates[i];
    if (word.size() >= candidate.size() + least || candidate.size() >= word.size() + least)
      continue;
    const std::size_t distance = EditDistance(word, candidate, least);
    if (distance < least) {
      least = distance;
      nearest = i;
    }
  }
  return nearest;
}

}  // namespace bellows::internal
