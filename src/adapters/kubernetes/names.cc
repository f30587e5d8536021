#include "adapters/kubernetes/names.h"

#include <algorithm>
#include <cstddef>

#include "bellows/model/explain.h"

namespace bellows::internal {
namespace {

bool IsDnsPart(std::string_view text) {
  return !text.empty() && text.front() != '-' && text.back() != '-' &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
}

}  // namespace

bool IsDnsLabel(std::string_view text) { return text.size() <= 63 && IsDnsPart(text); }

bool IsDnsName(std::string_view text) {
  if (text.size() > 253) return false;
  for (std::size_t dot = text.find('.'); dot != std::string_view::npos; dot = text.find('.')) {
    if (!IsDnsPart(text.substr(0, dot))) return false;
    text.remove_prefix(dot + 1);
  }
  return IsDnsPart(text);
}

std::string QuoteBriefly(std::string_view text) {
  std::size_t size = std::min<std::size_t>(text.size(), 80);
  // Never cut inside a UTF-8 character.
  while (size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;
  return '"' + Printable(text.substr(0, size)) + (size < text.size() ? "...\"" : "\"");
}

}  // namespace bellows::internal
