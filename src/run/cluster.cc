#include "run/cluster.h"

#include <cstdlib>
#include <utility>

#include "adapters/kubernetes/names.h"
#include "base/option_check.h"
#include "base/status.h"
#include "base/text.h"
#include "bellows/adapters/kubernetes/kubeconfig.h"

namespace bellows::run {
namespace {

bool IsInEnvironment(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr && *value != '\0';
}

}  // namespace

absl::StatusOr<Cluster> Cluster::Find(const ClusterOptions& options) {
  const auto label = [](const std::string& name) {
    return name.empty() || internal::IsDnsLabel(name);
  };
  RETURN_IF_ERROR(internal::OptionCheck("flags")
                      .Require(label(options.lease), "--lease", internal::QuotedText(options.lease),
                               internal::kDnsLabelRule)
                      .Require(label(options.namespace_name), "--namespace",
                               internal::QuotedText(options.namespace_name),
                               internal::kDnsLabelRule)
                      .status());
  kubernetes::Connection connection;
  if (!options.kubeconfig.empty() || !options.context.empty() || IsInEnvironment("KUBECONFIG") ||
      !IsInEnvironment("KUBERNETES_SERVICE_HOST")) {
    ASSIGN_OR_RETURN(connection, kubernetes::LoadKubeconfig({options.kubeconfig, options.context}));
  }
  if (!options.namespace_name.empty()) connection.namespace_name = options.namespace_name;
  ASSIGN_OR_RETURN(internal::ApiClient api, internal::ApiClient::Create(connection));
  return Cluster{std::move(connection), std::move(api), std::make_shared<HpaWatch>()};
}

absl::StatusOr<promql::Server> PrometheusServers::Open(const promql::Connection& connection) {
  const auto key =
      std::tuple(connection.server, connection.ca_file, connection.token_file, connection.timeout);
  if (const auto found = servers_.find(key); found != servers_.end()) return found->second;
  ASSIGN_OR_RETURN(promql::Server server, promql::Server::Open(connection));
  return servers_.emplace(key, std::move(server)).first->second;
}

}  // namespace bellows::run
