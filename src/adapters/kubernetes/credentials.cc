#include "adapters/kubernetes/credentials.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "adapters/kubernetes/names.h"
#include "base/file.h"
#include "base/option_check.h"
#include "base/status.h"
#include "base/text.h"
#include "bellows/model/explain.h"

namespace bellows::internal {
namespace {

constexpr std::size_t kMaxCredentialBytes = 16 << 10;

absl::Status CredentialFileError(std::string_view what, const std::string& path,
                                 std::string_view problem) {
  return absl::FailedPreconditionError(
      fmt::format("kubernetes: cannot use the {} \"{}\": {}", what, Printable(path), problem));
}

// Up to one byte more than a credential may have.
absl::StatusOr<std::string> ReadCredentialFile(std::string_view what, const std::string& path) {
  absl::StatusOr<std::string> text = ReadFileHead(path, kMaxCredentialBytes + 1);
  if (!text.ok()) return CredentialFileError(what, path, std::string(text.status().message()));
  return text;
}

// A line break in a token would start another header.
bool IsBearerToken(std::string_view text) {
  return !text.empty() && text.size() < kMaxCredentialBytes &&
         std::ranges::all_of(text, [](char c) { return c > ' ' && c < '\x7F'; });
}

absl::Status FillFromPod(kubernetes::Connection& connection) {
  const char* host = std::getenv("KUBERNETES_SERVICE_HOST");
  const char* port = std::getenv("KUBERNETES_SERVICE_PORT");
  if (host == nullptr || port == nullptr || *host == '\0' || *port == '\0') {
    return absl::FailedPreconditionError(
        "kubernetes: no server is given, and this is not a pod: KUBERNETES_SERVICE_HOST and "
        "KUBERNETES_SERVICE_PORT are not both set");
  }
  const bool ipv6 = std::string_view(host).find(':') != std::string_view::npos;
  connection.server =
      ipv6 ? fmt::format("https://[{}]:{}", host, port) : fmt::format("https://{}:{}", host, port);

  const std::string& folder = connection.service_account_folder;
  if (connection.ca_file.empty()) connection.ca_file = folder + "/ca.crt";
  if (connection.token.empty() && connection.token_file.empty()) {
    connection.token_file = folder + "/token";
  }
  if (connection.namespace_name.empty()) {
    ASSIGN_OR_RETURN(const std::string name,
                     ReadCredentialFile("namespace file", folder + "/namespace"));
    connection.namespace_name = TrimSpace(name);
  }
  return absl::OkStatus();
}

std::optional<std::string> UrlPart(CURLU* url, CURLUPart which) {
  char* text = nullptr;
  if (curl_url_get(url, which, &text, 0) != CURLUE_OK) return std::nullopt;
  std::string part = text;
  curl_free(text);
  return part;
}

bool IsLoopbackHost(std::string_view host) {
  return host == "localhost" || host == "[::1]" ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

// Parses with the library that will connect, so that the two cannot disagree about the host.
void CheckServerUrl(ApiEndpoint& endpoint, OptionCheck& check) {
  std::string& server = endpoint.connection.server;
  if (server.find_first_of("@?#") != std::string::npos) {
    // These may hold a password, so the value is not shown.
    check.Require(false, "server", "a URL with '@', '?' or '#'", "https://HOST[:PORT][/PREFIX]");
    return;
  }
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), &curl_url_cleanup);
  const bool parsed = url && server.find('\0') == std::string::npos &&
                      curl_url_set(url.get(), CURLUPART_URL, server.c_str(), 0) == CURLUE_OK;
  std::optional<std::string> scheme;
  if (parsed) {
    scheme = UrlPart(url.get(), CURLUPART_SCHEME);
    endpoint.loopback = IsLoopbackHost(UrlPart(url.get(), CURLUPART_HOST).value_or(""));
  }
  check.Require(scheme == "https" || (scheme == "http" && endpoint.loopback), "server",
                QuotedText(server), "https://HOST[:PORT][/PREFIX], or http on loopback");
  while (server.ends_with('/')) server.pop_back();
}

}  // namespace

absl::StatusOr<std::string> ReadTokenFile(const std::string& path) {
  ASSIGN_OR_RETURN(std::string token, ReadCredentialFile("token file", path));
  if (token.size() <= kMaxCredentialBytes) token = std::string(TrimSpace(token));
  if (IsBearerToken(token)) return token;
  return CredentialFileError("token file", path, "it must hold one word of ASCII, under 16 KiB");
}

absl::StatusOr<ApiEndpoint> ResolveEndpoint(kubernetes::Connection connection) {
  if (connection.server.empty()) RETURN_IF_ERROR(FillFromPod(connection));
  if (connection.namespace_name.empty()) connection.namespace_name = "default";
  connection.token = std::string(TrimSpace(connection.token));

  ApiEndpoint endpoint{.connection = std::move(connection)};
  kubernetes::Connection& resolved = endpoint.connection;
  OptionCheck check("kubernetes");
  CheckServerUrl(endpoint, check);
  check
      .Require(IsDnsLabel(resolved.namespace_name), "namespace_name",
               QuotedText(resolved.namespace_name), kDnsLabelRule)
      .Between("timeout", resolved.timeout, std::chrono::milliseconds(1), std::chrono::hours(1))
      .Require(resolved.token.empty() || resolved.token_file.empty(), "token", "set",
               "empty when token_file is set")
      .Require(resolved.token.empty() || IsBearerToken(resolved.token), "token", "malformed",
               "one word of ASCII, under 16 KiB");
  RETURN_IF_ERROR(check.status());

  if (!resolved.ca_file.empty()) {
    RETURN_IF_ERROR(ReadCredentialFile("CA file", resolved.ca_file).status());
  }
  if (!resolved.token_file.empty()) {
    ASSIGN_OR_RETURN(resolved.token, ReadTokenFile(resolved.token_file));
  }
  return endpoint;
}

}  // namespace bellows::internal
