// HTTP requests to one server, on connections that are kept open. Threads: any; requests that
// overlap each have a connection of their own.

#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "bellows/model/time.h"

namespace bellows::internal {

// Headers and body together. No Kubernetes object's metadata comes near it.
inline constexpr std::size_t kMaxHttpReplyBytes = 2 << 20;

struct HttpOptions {
  // Either replaces the system's certificates.
  std::string ca_file{};
  std::string ca_pem{};
  std::string client_certificate_pem{};
  std::string client_key_pem{};
  // Ignores any proxy that the environment names.
  bool direct = false;
};

struct HttpReply {
  long code = 0;
  std::string body{};
  // Zero if the server gave none.
  std::chrono::seconds retry_after{};
  // The connection broke, and libcurl sent the request again on a new one.
  bool repeated = false;
};

class HttpClient {
 public:
  static absl::StatusOr<std::shared_ptr<HttpClient>> Create(HttpOptions options);

  // Fails only if no whole reply came. Redirects are not followed.
  absl::StatusOr<HttpReply> Send(const char* method, const std::string& url,
                                 std::span<const std::string> headers, const std::string& body,
                                 Time deadline);

 private:
  using Handle = std::unique_ptr<void, void (*)(void*)>;
  explicit HttpClient(HttpOptions options) : options_(std::move(options)) {}

  absl::StatusOr<Handle> Borrow();
  void GiveBack(Handle handle);

  const HttpOptions options_;
  std::mutex mutex_;
  std::vector<Handle> idle_;
};

// For a URL's query or a form.
std::string PercentEncoded(std::string_view text);

}  // namespace bellows::internal
