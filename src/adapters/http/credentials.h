// A server's address, and what proves who is asking. No message here ever holds a secret.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace bellows::internal {

inline constexpr std::string_view kBearerTokenRule = "one word of ASCII, under 16 KiB";

struct ServerUrl {
  // Without a slash at the end.
  std::string text{};
  bool https = false;
  bool loopback = false;
};

// Unset unless it is http[s]://HOST[:PORT][/PREFIX].
std::optional<ServerUrl> ParseServerUrl(std::string text);
// In quotes, unless it may hold a password.
std::string UrlForMessage(std::string_view text);

// Up to one byte more than a credential may have. `what` is such as "CA file".
absl::StatusOr<std::string> ReadCredentialFile(std::string_view what, const std::string& path);

bool IsBearerToken(std::string_view text);
absl::StatusOr<std::string> ReadTokenFile(const std::string& path);

}  // namespace bellows::internal
