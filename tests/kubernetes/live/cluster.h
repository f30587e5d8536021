// The real API server that all tests of this program share. Each has a namespace of its own.

#pragma once

#include <memory>
#include <nlohmann/json.hpp>
#include <string>

#include "adapters/http/client.h"
#include "bellows/adapters/kubernetes/workload.h"
#include "bellows/control/controller.h"
#include "kubernetes/support.h"

namespace bellows::kubernetes_live {

using namespace kubernetes;
using namespace kubernetes_support;
using Code = absl::StatusCode;
using Json = nlohmann::json;

class ClusterTest : public testing::Test {
 protected:
  void SetUp() override;

  // Runs `server.sh COMMAND` on the shared server.
  static void Server(const std::string& command);

  // As the administrator. Every call here throws if the server refuses it.
  Json Call(const char* method, const std::string& path, const std::string& body = "",
            const std::string& type = "application/json");
  Json Patch(const std::string& path, const std::string& body);
  // Like `kubectl apply --server-side`, for the built-in kinds.
  void Apply(const std::string& documents);

  std::string Path(const std::string& api_version, const std::string& rest) const;
  std::string Path(const WorkloadOptions& workload) const;
  std::string LeasePath() const { return Path("coordination.k8s.io/v1", "leases/web-scaler"); }

  void CreateWorkload(const std::string& kind, int replicas, const std::string& name = "web");
  int Replicas(const WorkloadOptions& workload = {.name = "web"});
  void SetReplicas(int replicas, const WorkloadOptions& workload = {.name = "web"});
  // A lease that its holder has given up, which spares a test the wait for a new one.
  void CreateFreeLease();

  // Creates the service account, and returns a new token for it.
  std::string Token(const std::string& account);
  // Waits until they are in force. Returns a token.
  std::string GrantDocumentedRights();

  // A controller that always wants `wanted_` instances.
  std::unique_ptr<Controller> Control(const Connection& connection, const WorkloadOptions& workload,
                                      PoolOptions options = {});

  Connection admin_;
  TempFolder files_;
  int wanted_ = 0;

 private:
  std::shared_ptr<internal::HttpClient> http_;
};

}  // namespace bellows::kubernetes_live
