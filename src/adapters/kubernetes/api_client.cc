#include "adapters/kubernetes/api_client.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

#include "adapters/http/credentials.h"
#include "base/status.h"

namespace bellows::internal {
namespace {

// One wild header must not stop scaling for good.
constexpr std::chrono::seconds kMaxRetryAfter{60};

struct VerbForm {
  const char* method = "GET";
  // Null without a body.
  const char* content_type = nullptr;
  bool only_metadata = false;
  bool has_version = true;
};

VerbForm FormOf(ApiRequest::Verb verb) {
  using Verb = ApiRequest::Verb;
  switch (verb) {
    case Verb::kGet:
      break;
    case Verb::kGetMetadata:
      return {.only_metadata = true};
    case Verb::kDiscover:
      return {.has_version = false};
    case Verb::kPut:
      return {.method = "PUT", .content_type = "application/json"};
    case Verb::kMergePatch:
      return {.method = "PATCH", .content_type = "application/merge-patch+json"};
    case Verb::kApply:
      return {
          .method = "PATCH", .content_type = "application/apply-patch+yaml", .only_metadata = true};
    case Verb::kReview:
      return {.method = "POST", .content_type = "application/json", .has_version = false};
  }
  return {};
}

}  // namespace

ApiClient::ApiClient(ApiEndpoint endpoint, std::shared_ptr<HttpClient> http)
    : endpoint_(std::move(endpoint)), http_(std::move(http)) {}

absl::StatusOr<ApiClient> ApiClient::Create(const kubernetes::Connection& connection) {
  ASSIGN_OR_RETURN(ApiEndpoint endpoint, ResolveEndpoint(connection));
  kubernetes::Connection& resolved = endpoint.connection;
  // Moved, so that a copy of the client does not copy them.
  auto http =
      HttpClient::Create({.ca_file = resolved.ca_file,
                          .ca_pem = std::move(resolved.ca_pem),
                          .client_certificate_pem = std::move(resolved.client_certificate_pem),
                          .client_key_pem = std::move(resolved.client_key_pem),
                          .direct = endpoint.loopback});
  RETURN_IF_ERROR(Prefixed("kubernetes", http.status()));
  return ApiClient(std::move(endpoint), *std::move(http));
}

ApiClient ApiClient::In(std::string namespace_name) const {
  ApiClient copy = *this;
  copy.endpoint_.connection.namespace_name = std::move(namespace_name);
  return copy;
}

std::string ApiClient::GroupPath(std::string_view api_version) {
  const bool core_group = api_version.find('/') == std::string_view::npos;
  return fmt::format("/{}/{}", core_group ? "api" : "apis", api_version);
}

std::string ApiClient::Path(std::string_view api_version, std::string_view resource) const {
  return fmt::format("{}/namespaces/{}/{}", GroupPath(api_version), namespace_name(), resource);
}

std::string ApiClient::Path(std::string_view api_version, std::string_view resource,
                            std::string_view name) const {
  return fmt::format("{}/{}", Path(api_version, resource), name);
}

absl::StatusOr<ApiObject> ApiClient::Call(const ApiRequest& request) {
  absl::StatusOr<ApiObject> object = Exchange(request);
  if (object.ok()) return object;
  return Prefixed(fmt::format("kubernetes: {} {}", FormOf(request.verb).method, request.path),
                  object.status());
}

absl::Status ApiClient::List(const ApiRequest& request, ListSource source,
                             const std::function<void(const nlohmann::json& item)>& each) {
  constexpr int kMostItems = 10'000;
  int page_items = 64;
  std::string next;
  for (int items = 0; items < kMostItems;) {
    // A cache gives all items at once, whatever the limit.
    const bool cached = std::exchange(source, ListSource::kStore) == ListSource::kCache;
    ApiRequest page_request = request;
    page_request.parameters +=
        fmt::format("{}limit={}&{}", request.parameters.empty() ? "" : "&", page_items,
                    cached ? "resourceVersion=0" : "continue=" + PercentEncoded(next));
    absl::StatusOr<ApiObject> reply = Call(page_request);
    const bool too_large = absl::IsResourceExhausted(reply.status()) && !quiet_until_;
    if (too_large && page_items > 1) {
      if (!cached) page_items /= 4;
      continue;
    }
    ASSIGN_OR_RETURN(const ApiObject page, std::move(reply));
    items += page_items;
    if (!page.At({"items"}).is_array()) {
      return absl::DataLossError(
          fmt::format("kubernetes: GET {}: the reply is not a list", request.path));
    }
    for (const nlohmann::json& item : page.At({"items"})) each(item);
    next = page.TextAt({"metadata", "continue"});
    if (next.empty()) return absl::OkStatus();
  }
  return absl::OutOfRangeError(
      fmt::format("kubernetes: GET {}: there are over {}", request.path, kMostItems));
}

absl::StatusOr<ApiObject> ApiClient::Exchange(const ApiRequest& request) {
  const Time start = std::chrono::steady_clock::now();
  if (!request.urgent && quiet_until_ && start < *quiet_until_) {
    return absl::ResourceExhaustedError(
        fmt::format("not sent, because the server asked for a pause that lasts another {:.1f}s",
                    Seconds(*quiet_until_ - start).count()));
  }
  const Time deadline = std::min(request.deadline, After(start, endpoint_.connection.timeout));
  RefreshToken();
  ASSIGN_OR_RETURN(HttpReply reply, Send(request, deadline));
  if (reply.code == 401 && RefreshToken()) {
    ASSIGN_OR_RETURN(reply, Send(request, deadline));
  }

  quiet_until_.reset();
  if (reply.code == 429 || (reply.code >= 500 && reply.retry_after.count() > 0)) {
    quiet_until_ = After(std::chrono::steady_clock::now(),
                         std::clamp(reply.retry_after, std::chrono::seconds(1), kMaxRetryAfter));
  }
  if (reply.code == 409 && reply.repeated) {
    return absl::UnavailableError("the connection broke, and the write may have been applied");
  }
  if (reply.code != 200 && reply.code != 201) return Refusal(reply);

  ApiObject object{.json = ParseJsonReply(reply.body, request.unread),
                   .created = reply.code == 201};
  object.version = object.TextAt({"metadata", "resourceVersion"});
  if (!object.json.is_object()) {
    return absl::DataLossError(
        fmt::format("the reply is not a whole JSON object of at most {} levels", kMaxReplyDepth));
  }
  if (object.version.empty() && FormOf(request.verb).has_version) {
    return absl::DataLossError("the reply has no resourceVersion");
  }
  return object;
}

absl::StatusOr<HttpReply> ApiClient::Send(const ApiRequest& request, Time deadline) {
  const VerbForm form = FormOf(request.verb);
  const kubernetes::Connection& connection = endpoint_.connection;
  std::vector<std::string> headers;
  if (!connection.token.empty()) headers.push_back("Authorization: Bearer " + connection.token);
  headers.emplace_back(form.only_metadata
                           ? "Accept: application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,"
                             "application/json"
                           : "Accept: application/json");
  if (form.content_type != nullptr) {
    headers.push_back(fmt::format("Content-Type: {}", form.content_type));
  }
  // The server is told the deadline too, so that it does not apply a write long after we gave up.
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(
      Elapsed(Time(std::chrono::steady_clock::now()), deadline));
  const std::string url =
      fmt::format("{}{}?timeout={}ms{}{}", connection.server, request.path, left.count(),
                  request.parameters.empty() ? "" : "&", request.parameters);
  return http_->Send(form.method, url, headers, request.body, deadline);
}

bool ApiClient::RefreshToken() {
  kubernetes::Connection& connection = endpoint_.connection;
  if (connection.token_file.empty()) return false;
  absl::StatusOr<std::string> token = ReadTokenFile(connection.token_file);
  token_problem_ = token.status();
  if (!token.ok() || *token == connection.token) return false;
  connection.token = *std::move(token);
  return true;
}

absl::Status ApiClient::Refusal(const HttpReply& reply) const {
  absl::Status refusal = RefusalOf(reply, "message", endpoint_.connection.token);
  if (reply.code != 401 || token_problem_.ok()) return refusal;
  return {refusal.code(), fmt::format("{} ({})", std::string(refusal.message()),
                                      std::string(token_problem_.message()))};
}

}  // namespace bellows::internal
