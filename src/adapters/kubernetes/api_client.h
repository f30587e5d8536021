// JSON requests to an API server, with its replies turned into statuses. Threads: one at a time
// for each copy. Copies share their connections.

#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "adapters/http/client.h"
#include "adapters/http/reply.h"
#include "adapters/kubernetes/credentials.h"
#include "bellows/adapters/kubernetes/connection.h"
#include "bellows/model/time.h"

namespace bellows::internal {

struct ApiRequest {
  enum class Verb : std::uint8_t {
    kGet,
    kGetMetadata,
    kDiscover,  // Gets the list of a group's resources, which has no version.
    kPut,
    kMergePatch,
    kApply,   // Creates or changes an object, and gets only its metadata back.
    kReview,  // Posts a question. Its answer has no version.
  };

  Verb verb = Verb::kGet;
  std::string path{};
  // Such as "limit=5", already encoded.
  std::string parameters{};
  std::string body{};
  // Members of the reply that are large, and of no use to the caller.
  std::vector<std::string_view> unread = {"managedFields"};
  // Applies if it comes before the connection's timeout.
  Time deadline = Time::max();
  // Sent even while the server has asked for a pause.
  bool urgent = false;
};

struct ApiObject {
  const nlohmann::json& At(std::initializer_list<const char*> keys) const {
    return JsonAt(json, keys);
  }
  std::string TextAt(std::initializer_list<const char*> keys) const {
    return JsonTextAt(json, keys);
  }

  nlohmann::json json{};
  // The metadata's resourceVersion; empty only after kDiscover and kReview.
  std::string version{};
  bool created = false;
};

enum class ListSource : std::uint8_t {
  kStore,  // Up to date, but for a few items the server may read all of the namespace from etcd.
  kCache,  // Far cheaper for the server, and may be a moment behind.
};

class ApiClient {
 public:
  static absl::StatusOr<ApiClient> Create(const kubernetes::Connection& connection);

  // A copy for another namespace, whose name the caller has checked.
  ApiClient In(std::string namespace_name) const;
  const std::string& namespace_name() const { return endpoint_.connection.namespace_name; }

  // Such as "/apis/apps/v1".
  static std::string GroupPath(std::string_view api_version);
  // The paths of a kind's objects, and of one, in the namespace. The caller has checked the names.
  std::string Path(std::string_view api_version, std::string_view resource) const;
  std::string Path(std::string_view api_version, std::string_view resource,
                   std::string_view name) const;

  // docs/kubernetes.md lists the status for each reply.
  absl::StatusOr<ApiObject> Call(const ApiRequest& request);
  // Gets a list page by page, so that no reply is too large. Refuses one of over 10,000 items.
  absl::Status List(const ApiRequest& request, ListSource source,
                    const std::function<void(const nlohmann::json& item)>& each);

 private:
  ApiClient(ApiEndpoint endpoint, std::shared_ptr<HttpClient> http);

  absl::StatusOr<ApiObject> Exchange(const ApiRequest& request);
  absl::StatusOr<HttpReply> Send(const ApiRequest& request, Time deadline);
  // Whether it changed. While the file is unusable, the last token stays.
  bool RefreshToken();
  absl::Status Refusal(const HttpReply& reply) const;

  ApiEndpoint endpoint_;
  std::shared_ptr<HttpClient> http_;
  absl::Status token_problem_;
  // Set by Retry-After.
  std::optional<Time> quiet_until_;
};

}  // namespace bellows::internal
