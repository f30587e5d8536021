#include "adapters/http/credentials.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "bellows/model/explain.h"

namespace bellows::internal {
namespace {

constexpr std::size_t kMaxCredentialBytes = 16 << 10;

absl::Status CredentialFileError(std::string_view what, const std::string& path,
                                 std::string_view problem) {
  return absl::FailedPreconditionError(
      fmt::format("cannot use the {} \"{}\": {}", what, Printable(path), problem));
}

bool MayHoldPassword(std::string_view url) {
  return url.find_first_of("@?#") != std::string_view::npos;
}

std::string UrlPart(CURLU* url, CURLUPart which) {
  char* text = nullptr;
  if (curl_url_get(url, which, &text, 0) != CURLUE_OK) return "";
  std::string part = text;
  curl_free(text);
  return part;
}

bool IsLoopbackHost(std::string_view host) {
  return host == "localhost" || host == "[::1]" ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

}  // namespace

// Parses with the library that will connect, so that the two cannot disagree about the host.
std::optional<ServerUrl> ParseServerUrl(std::string text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), &curl_url_cleanup);
  if (!url || MayHoldPassword(text) || text.find('\0') != std::string::npos ||
      curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK) {
    return std::nullopt;
  }
  const std::string scheme = UrlPart(url.get(), CURLUPART_SCHEME);
  if (scheme != "https" && scheme != "http") return std::nullopt;
  while (text.ends_with('/')) text.pop_back();
  return ServerUrl{.text = std::move(text),
                   .https = scheme == "https",
                   .loopback = IsLoopbackHost(UrlPart(url.get(), CURLUPART_HOST))};
}

std::string UrlForMessage(std::string_view text) {
  return MayHoldPassword(text) ? "a URL with '@', '?' or '#'" : QuotedText(text);
}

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

absl::StatusOr<std::string> ReadTokenFile(const std::string& path) {
  ASSIGN_OR_RETURN(std::string token, ReadCredentialFile("token file", path));
  if (token.size() <= kMaxCredentialBytes) token = std::string(TrimSpace(token));
  if (IsBearerToken(token)) return token;
  return CredentialFileError("token file", path, fmt::format("it must hold {}", kBearerTokenRule));
}

}  // namespace bellows::internal
