// One HTTP connection to one server, kept open between requests. Threads: one at a time.

#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "bellows/model/time.h"

namespace bellows::internal {

// Headers and body together. No Kubernetes object's metadata comes near it.
inline constexpr std::size_t kMaxHttpReplyBytes = 2 << 20;

struct HttpReply {
  long code = 0;
  std::string body{};
  // Zero if the server gave none.
  std::chrono::seconds retry_after{};
  // The connection broke, and libcurl sent the request again on a new one.
  bool repeated = false;
};

class HttpSession {
 public:
  // `direct` ignores any proxy that the environment names.
  static absl::StatusOr<HttpSession> Create(const std::string& ca_file, bool direct);

  // Fails only if no whole reply came. Redirects are not followed.
  absl::StatusOr<HttpReply> Send(const char* method, const std::string& url,
                                 std::span<const std::string> headers, const std::string& body,
                                 Time deadline);

 private:
  using Handle = std::unique_ptr<void, void (*)(void*)>;
  explicit HttpSession(Handle curl) : curl_(std::move(curl)) {}

  Handle curl_;
};

}  // namespace bellows::internal
