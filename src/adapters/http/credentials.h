// A server's address, and what proves who is asking. No message here ever holds a secret.

#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/option_check.h"
#include "base/status.h"
#include "base/text.h"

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

// The next two are for any Connection with a ca_file, token, token_file and timeout.

template <typename Connection>
void CheckTimeoutAndToken(OptionCheck& check, const Connection& connection) {
  const std::string_view token = TrimSpace(connection.token);
  check.Between("timeout", connection.timeout, std::chrono::milliseconds(1), std::chrono::hours(1))
      .Require(token.empty() || connection.token_file.empty(), "token", "set",
               "empty when token_file is set")
      .Require(token.empty() || IsBearerToken(token), "token", "malformed", kBearerTokenRule);
}

// Makes sure that the CA file can be read, and takes the token from its file.
template <typename Connection>
absl::Status ReadCredentialFiles(Connection& connection) {
  if (!connection.ca_file.empty()) {
    RETURN_IF_ERROR(ReadCredentialFile("CA file", connection.ca_file).status());
  }
  if (!connection.token_file.empty()) {
    ASSIGN_OR_RETURN(connection.token, ReadTokenFile(connection.token_file));
  }
  return absl::OkStatus();
}

}  // namespace bellows::internal
