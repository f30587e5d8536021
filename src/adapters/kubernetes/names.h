// The forms of name that Kubernetes allows. None of them can change the meaning of a URL.

#pragma once

#include <string_view>

namespace bellows::internal {

inline constexpr std::string_view kDnsLabelRule =
    "1 to 63 of a-z, 0-9 and '-', with a letter or digit at each end";
inline constexpr std::string_view kDnsNameRule =
    "1 to 253 of a-z, 0-9, '-' and '.', with a letter or digit at each end and around each '.'";

bool IsDnsLabel(std::string_view text);
bool IsDnsName(std::string_view text);

}  // namespace bellows::internal
