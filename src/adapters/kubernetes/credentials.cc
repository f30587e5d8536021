#include "adapters/kubernetes/credentials.h"

#include <fmt/core.h>

#include <cstdlib>
#include <optional>
#include <string_view>
#include <utility>

#include "adapters/http/credentials.h"
#include "adapters/kubernetes/names.h"
#include "base/option_check.h"
#include "base/status.h"
#include "base/text.h"

namespace bellows::internal {
namespace {

absl::Status FillFromPod(kubernetes::Connection& connection) {
  const char* host = std::getenv("KUBERNETES_SERVICE_HOST");
  const char* port = std::getenv("KUBERNETES_SERVICE_PORT");
  if (host == nullptr || port == nullptr || *host == '\0' || *port == '\0') {
    return absl::FailedPreconditionError(
        "no server is given, and this is not a pod: KUBERNETES_SERVICE_HOST and "
        "KUBERNETES_SERVICE_PORT are not both set");
  }
  const bool ipv6 = std::string_view(host).find(':') != std::string_view::npos;
  connection.server =
      ipv6 ? fmt::format("https://[{}]:{}", host, port) : fmt::format("https://{}:{}", host, port);

  const std::string& folder = connection.service_account_folder;
  if (connection.ca_file.empty() && connection.ca_pem.empty()) {
    connection.ca_file = folder + "/ca.crt";
  }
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

}  // namespace

absl::StatusOr<ApiEndpoint> ResolveEndpoint(kubernetes::Connection connection) {
  if (connection.server.empty()) RETURN_IF_ERROR(Prefixed("kubernetes", FillFromPod(connection)));
  if (connection.namespace_name.empty()) connection.namespace_name = "default";
  connection.token = std::string(TrimSpace(connection.token));

  const ServerUrl url = ParseServerUrl(connection.server).value_or(ServerUrl());
  OptionCheck check("kubernetes");
  check
      .Require(url.https || url.loopback, "server", UrlForMessage(connection.server),
               "https://HOST[:PORT][/PREFIX], or http on loopback")
      .Require(IsDnsLabel(connection.namespace_name), "namespace_name",
               QuotedText(connection.namespace_name), kDnsLabelRule);
  CheckTimeoutAndToken(check, connection);
  check
      .Require(connection.ca_pem.empty() || connection.ca_file.empty(), "ca_pem", "set",
               "empty when ca_file is set")
      .Require(connection.client_key_pem.empty() == connection.client_certificate_pem.empty(),
               "client_key_pem", connection.client_key_pem.empty() ? "empty" : "set",
               "given together with client_certificate_pem");
  RETURN_IF_ERROR(check.status());
  RETURN_IF_ERROR(Prefixed("kubernetes", ReadCredentialFiles(connection)));
  connection.server = url.text;
  return ApiEndpoint{.connection = std::move(connection), .loopback = url.loopback};
}

}  // namespace bellows::internal
