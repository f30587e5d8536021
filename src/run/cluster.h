// The servers that all pools share.

#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>

#include "absl/status/statusor.h"
#include "adapters/kubernetes/api_client.h"
#include "bellows/adapters/kubernetes/election.h"
#include "bellows/adapters/promql.h"
#include "run/hpa_watch.h"
#include "run/run.h"

namespace bellows::run {

struct Cluster {
  // Finds the API server as kubectl would, without contacting it. Joins no election.
  static absl::StatusOr<Cluster> Find(const ClusterOptions& options);

  kubernetes::Connection connection;
  internal::ApiClient api;
  std::shared_ptr<HpaWatch> hpas;
  // Null without a lease.
  std::shared_ptr<kubernetes::Election> election{};
};

// One promql::Server for all the pools with equal keys.
class PrometheusServers {
 public:
  absl::StatusOr<promql::Server> Open(const promql::Connection& connection);

 private:
  std::map<std::tuple<std::string, std::string, std::string, Duration>, promql::Server> servers_;
};

}  // namespace bellows::run
