#include "adapters/kubernetes/api_client.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "base/status.h"
#include "base/text.h"

namespace bellows::internal {
namespace {

constexpr int kMaxReplyDepth = 64;
constexpr std::size_t kMaxServerMessageBytes = 400;
// One wild header must not stop scaling for good.
constexpr std::chrono::seconds kMaxRetryAfter{60};

const char* HttpMethod(ApiRequest::Verb verb) {
  if (verb == ApiRequest::Verb::kPut) return "PUT";
  return verb == ApiRequest::Verb::kMergePatch ? "PATCH" : "GET";
}

absl::StatusCode CodeOfHttpReply(long code) {
  switch (code) {
    case 400:
    case 415:
    case 422:
      return absl::StatusCode::kInvalidArgument;
    case 401:
      return absl::StatusCode::kUnauthenticated;
    case 403:
      return absl::StatusCode::kPermissionDenied;
    case 404:
      return absl::StatusCode::kNotFound;
    case 409:
      return absl::StatusCode::kAborted;
    case 429:
      return absl::StatusCode::kResourceExhausted;
    case 500:
      return absl::StatusCode::kInternal;
    default:
      return code > 500 ? absl::StatusCode::kUnavailable : absl::StatusCode::kUnknown;
  }
}

// Not an object if the text is malformed or too deep. Copying and printing JSON both recurse.
nlohmann::json ParseApiReply(const std::string& text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (c == '}' || c == ']') --depth;
    if ((c == '{' || c == '[') && ++depth > kMaxReplyDepth) return nullptr;
  }
  return nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
}

}  // namespace

const nlohmann::json& ApiObject::At(std::initializer_list<const char*> keys) const {
  static const nlohmann::json absent;
  const nlohmann::json* value = &json;
  for (const char* key : keys) {
    const auto found = value->find(key);
    if (found == value->end()) return absent;
    value = &*found;
  }
  return *value;
}

std::string ApiObject::TextAt(std::initializer_list<const char*> keys) const {
  const nlohmann::json& value = At(keys);
  return value.is_string() ? value.get<std::string>() : "";
}

std::string ToJsonText(const nlohmann::json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

ApiClient::ApiClient(ApiEndpoint endpoint, HttpSession session)
    : endpoint_(std::move(endpoint)), session_(std::move(session)) {}

absl::StatusOr<ApiClient> ApiClient::Create(const kubernetes::Connection& connection) {
  ASSIGN_OR_RETURN(ApiEndpoint endpoint, ResolveEndpoint(connection));
  ASSIGN_OR_RETURN(HttpSession session,
                   HttpSession::Create(endpoint.connection.ca_file, endpoint.loopback));
  return ApiClient(std::move(endpoint), std::move(session));
}

std::string ApiClient::GroupPath(std::string_view api_version) {
  const bool core_group = api_version.find('/') == std::string_view::npos;
  return fmt::format("/{}/{}", core_group ? "api" : "apis", api_version);
}

std::string ApiClient::Path(std::string_view api_version, std::string_view resource,
                            std::string_view name) const {
  return fmt::format("{}/namespaces/{}/{}/{}", GroupPath(api_version),
                     endpoint_.connection.namespace_name, resource, name);
}

absl::StatusOr<ApiObject> ApiClient::Call(const ApiRequest& request) {
  absl::StatusOr<ApiObject> object = Exchange(request);
  if (object.ok()) return object;
  return Prefixed(fmt::format("kubernetes: {} {}", HttpMethod(request.verb), request.path),
                  object.status());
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

  ApiObject object{.json = ParseApiReply(reply.body), .created = reply.code == 201};
  object.version = object.TextAt({"metadata", "resourceVersion"});
  if (!object.json.is_object()) {
    return absl::DataLossError(
        fmt::format("the reply is not a whole JSON object of at most {} levels", kMaxReplyDepth));
  }
  if (object.version.empty() && request.verb != ApiRequest::Verb::kDiscover) {
    return absl::DataLossError("the reply has no resourceVersion");
  }
  return object;
}

absl::StatusOr<HttpReply> ApiClient::Send(const ApiRequest& request, Time deadline) {
  using Verb = ApiRequest::Verb;
  const kubernetes::Connection& connection = endpoint_.connection;
  std::vector<std::string> headers;
  if (!connection.token.empty()) headers.push_back("Authorization: Bearer " + connection.token);
  headers.emplace_back(request.verb == Verb::kGetMetadata
                           ? "Accept: application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,"
                             "application/json"
                           : "Accept: application/json");
  if (request.verb == Verb::kPut) headers.emplace_back("Content-Type: application/json");
  if (request.verb == Verb::kMergePatch) {
    headers.emplace_back("Content-Type: application/merge-patch+json");
  }
  // The server is told the deadline too, so that it does not apply a write long after we gave up.
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(
      Elapsed(Time(std::chrono::steady_clock::now()), deadline));
  const std::string url =
      fmt::format("{}{}?timeout={}ms", connection.server, request.path, left.count());
  return session_.Send(HttpMethod(request.verb), url, headers, request.body, deadline);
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
  const ApiObject status{.json = ParseApiReply(reply.body)};
  std::string message = status.TextAt({"message"});
  if (message.empty()) message = reply.body;
  // A proxy's error page may echo the request.
  const std::string& token = endpoint_.connection.token;
  if (!token.empty()) absl::StrReplaceAll({{token, "[token]"}}, &message);
  message = Excerpt(TrimSpace(message), kMaxServerMessageBytes);
  std::string text = fmt::format("HTTP {}", reply.code);
  if (!message.empty()) text += ": " + message;
  if (reply.code == 401 && !token_problem_.ok()) {
    text += fmt::format(" ({})", std::string(token_problem_.message()));
  }
  return {CodeOfHttpReply(reply.code), text};
}

}  // namespace bellows::internal
