// JSON requests to an API server, with its replies turned into statuses. Threads: one at a time.

#pragma once

#include <cstdint>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "adapters/kubernetes/credentials.h"
#include "adapters/kubernetes/http.h"
#include "bellows/adapters/kubernetes/connection.h"
#include "bellows/model/time.h"

namespace bellows::internal {

struct ApiRequest {
  // kDiscover gets the list of a group's resources, which has no version.
  enum class Verb : std::uint8_t { kGet, kGetMetadata, kDiscover, kPut, kMergePatch };

  Verb verb = Verb::kGet;
  std::string path{};
  std::string body{};
  // Applies if it comes before the connection's timeout.
  Time deadline = Time::max();
  // Sent even while the server has asked for a pause.
  bool urgent = false;
};

struct ApiObject {
  // The value at a path of keys; null if there is none.
  const nlohmann::json& At(std::initializer_list<const char*> keys) const;
  // Empty unless the value is a string.
  std::string TextAt(std::initializer_list<const char*> keys) const;

  nlohmann::json json{};
  // The metadata's resourceVersion; empty only after kDiscover.
  std::string version{};
  bool created = false;
};

class ApiClient {
 public:
  static absl::StatusOr<ApiClient> Create(const kubernetes::Connection& connection);

  // Such as "/apis/apps/v1".
  static std::string GroupPath(std::string_view api_version);
  // The path of an object in the connection's namespace. The caller has checked the names.
  std::string Path(std::string_view api_version, std::string_view resource,
                   std::string_view name) const;

  // docs/kubernetes.md lists the status for each reply.
  absl::StatusOr<ApiObject> Call(const ApiRequest& request);

 private:
  ApiClient(ApiEndpoint endpoint, HttpSession session);

  absl::StatusOr<ApiObject> Exchange(const ApiRequest& request);
  absl::StatusOr<HttpReply> Send(const ApiRequest& request, Time deadline);
  // Whether it changed. While the file is unusable, the last token stays.
  bool RefreshToken();
  absl::Status Refusal(const HttpReply& reply) const;

  ApiEndpoint endpoint_;
  HttpSession session_;
  absl::Status token_problem_;
  // Set by Retry-After.
  std::optional<Time> quiet_until_;
};

// Never throws, whatever bytes the strings hold.
std::string ToJsonText(const nlohmann::json& json);

}  // namespace bellows::internal
