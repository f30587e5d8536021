#include "adapters/promql/client.h"

#include <fmt/core.h>

#include <chrono>
#include <utility>

#include "absl/strings/numbers.h"
#include "adapters/http/credentials.h"
#include "adapters/http/reply.h"
#include "base/option_check.h"
#include "base/status.h"
#include "base/text.h"

namespace bellows::internal::prom {
namespace {

struct QueryResult {
  std::vector<Series> series;
  std::optional<double> instant;
};

absl::Status MalformedReply() {
  return absl::DataLossError(fmt::format(
      "the reply is not Prometheus's JSON, whole and at most {} levels deep; check the URL, and "
      "whether it asks for a login",
      kMaxReplyDepth));
}

absl::Status AddSeries(const nlohmann::json& labels, const nlohmann::json& pair,
                       QueryResult& result) {
  Series& series = result.series.emplace_back();
  if (!pair.is_array() || pair.size() != 2 || !pair[0].is_number() || !pair[1].is_string() ||
      !absl::SimpleAtod(pair[1].get_ref<const std::string&>(), &series.value)) {
    return MalformedReply();
  }
  result.instant = pair[0].get<double>();
  for (const auto& [name, value] : labels.items()) {
    if (!value.is_string()) return MalformedReply();
    series.labels[name] = value.get<std::string>();
  }
  return absl::OkStatus();
}

absl::Status CheckWarnings(const nlohmann::json& reply) {
  for (const nlohmann::json& warning : JsonAt(reply, {"warnings"})) {
    const std::string text = JsonTextAt(warning, {});
    // Before release 2.54, mere hints about a query came as warnings too.
    if (text.starts_with("PromQL info")) continue;
    return absl::DataLossError("the answer may be partial: " + Excerpt(text, 400));
  }
  // VictoriaMetrics says it this way.
  if (JsonAt(reply, {"isPartial"}) == true) return absl::DataLossError("the answer is partial");
  return absl::OkStatus();
}

absl::StatusOr<QueryResult> ResultOf(const std::string& body) {
  const nlohmann::json reply = ParseJsonReply(body);
  const nlohmann::json& found = JsonAt(reply, {"data", "result"});
  if (JsonTextAt(reply, {"status"}) != "success" || !found.is_array()) return MalformedReply();
  RETURN_IF_ERROR(CheckWarnings(reply));
  const auto not_a_number = [](std::string_view what) {
    return absl::InvalidArgumentError(fmt::format("it gives {}, but must give numbers", what));
  };
  const std::string type = JsonTextAt(reply, {"data", "resultType"});
  QueryResult result;
  if (type == "scalar") {
    RETURN_IF_ERROR(AddSeries(nullptr, found, result));
    return result;
  }
  if (type == "matrix") return not_a_number("a range of samples");
  if (type == "string") return not_a_number("text");
  if (type != "vector") return MalformedReply();
  for (const nlohmann::json& each : found) {
    if (each.contains("histogram")) return not_a_number("a histogram");
    RETURN_IF_ERROR(AddSeries(JsonAt(each, {"metric"}), JsonAt(each, {"value"}), result));
  }
  return result;
}

}  // namespace

absl::Status CheckConnection(const promql::Connection& connection) {
  const std::optional<ServerUrl> url = ParseServerUrl(connection.server);
  const std::string shown = UrlForMessage(connection.server);
  const bool has_token = !TrimSpace(connection.token).empty() || !connection.token_file.empty();
  OptionCheck check("prometheus");
  check.Require(url.has_value(), "the server", shown, "http[s]://HOST[:PORT][/PREFIX]")
      .Require(!url || !has_token || url->https || url->loopback, "the server", shown,
               "https or on loopback, since a token is sent");
  CheckTimeoutAndToken(check, connection);
  return check.status();
}

Client::Client(promql::Connection connection, std::shared_ptr<HttpClient> http)
    : connection_(std::move(connection)),
      http_(std::move(http)),
      token_(TrimSpace(connection_.token)) {}

absl::StatusOr<std::shared_ptr<Client>> Client::Create(promql::Connection connection) {
  RETURN_IF_ERROR(CheckConnection(connection));
  const ServerUrl url = ParseServerUrl(connection.server).value_or(ServerUrl());
  connection.server = url.text;
  RETURN_IF_ERROR(Prefixed("prometheus", ReadCredentialFiles(connection)));
  auto http = HttpClient::Create({.ca_file = connection.ca_file, .direct = url.loopback});
  RETURN_IF_ERROR(Prefixed("prometheus", http.status()));
  return std::shared_ptr<Client>(new Client(std::move(connection), *std::move(http)));
}

// While the file is unusable, the last token stays.
std::string Client::Token() {
  const std::lock_guard lock(mutex_);
  if (!connection_.token_file.empty()) {
    token_ = ReadTokenFile(connection_.token_file).value_or(token_);
  }
  return token_;
}

absl::StatusOr<std::string> Client::Post(const std::string& form, Time deadline) {
  const std::string token = Token();
  std::vector<std::string> headers = {"Accept: application/json"};
  if (!token.empty()) headers.push_back("Authorization: Bearer " + token);
  const std::string url = connection_.server + "/api/v1/query";
  absl::StatusOr<HttpReply> reply = http_->Send("POST", url, headers, form, deadline);
  if (reply.ok() && reply->code == 200) return std::move(reply->body);
  return Prefixed(url, reply.ok() ? RefusalOf(*reply, "error", token) : reply.status());
}

QueryRound::QueryRound(Client& client)
    : client_(client), deadline_(After(std::chrono::steady_clock::now(), client.timeout())) {}

absl::StatusOr<std::vector<Series>> QueryRound::Ask(const std::string& query) {
  RETURN_IF_ERROR(outage_);
  // The server is told the deadline too, so that it does not work on after we gave up.
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(
      Elapsed(Time(std::chrono::steady_clock::now()), deadline_));
  std::string form = fmt::format("query={}&timeout={}ms", PercentEncoded(query), left.count());
  if (instant_) form += fmt::format("&time={:.3f}", *instant_);
  const absl::StatusOr<std::string> body = client_.Post(form, deadline_);
  if (!body.ok()) {
    const bool is_the_querys_fault =
        absl::IsInvalidArgument(body.status()) || absl::IsResourceExhausted(body.status());
    if (!is_the_querys_fault) outage_ = body.status();
    return body.status();
  }
  ASSIGN_OR_RETURN(QueryResult result, ResultOf(*body));
  if (!instant_) instant_ = result.instant;
  return std::move(result.series);
}

}  // namespace bellows::internal::prom
