#include "adapters/kubernetes/names.h"

#include <cstddef>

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

}  // namespace bellows::internal
