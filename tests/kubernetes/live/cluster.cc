#include "kubernetes/live/cluster.h"

#include <fmt/core.h>

#include <array>
#include <cctype>

#include "adapters/kubernetes/yaml_tree.h"
#include "support/process.h"

namespace bellows::kubernetes_live {
namespace {

constexpr const char* kServerScript = BELLOWS_SOURCE_DIR "/tests/kubernetes/server.sh";

const std::string& ServerFolder() {
  static const TempFolder folder;
  return folder.path();
}

std::string ServerFact(const std::string& file) {
  const std::string text = ReadFile(ServerFolder() + "/" + file);
  return text.substr(0, text.find('\n'));
}

class ServerEnvironment final : public testing::Environment {
 public:
  void SetUp() override {
    ASSERT_EQ(
        support::Process({kServerScript, "start", ServerFolder(), std::to_string(getpid())}).Wait(),
        0);
  }
  void TearDown() override {
    EXPECT_EQ(support::Process({kServerScript, "stop", ServerFolder()}).Wait(), 0);
  }
};

const testing::Environment* const kServer =
    testing::AddGlobalTestEnvironment(new ServerEnvironment);

}  // namespace

void ClusterTest::SetUp() {
  static int tests = 0;
  admin_ = {.server = ServerFact("url"),
            .ca_file = ServerFolder() + "/ca.crt",
            .token = ServerFact("admin.token"),
            .namespace_name = fmt::format("test-{}", ++tests),
            .timeout = std::chrono::minutes(1)};
  // In case a test failed while it was down.
  Server("start-api");
  http_ = Must(internal::HttpClient::Create({.ca_file = admin_.ca_file, .direct = true}));
  Call("POST", "/api/v1/namespaces",
       fmt::format(R"({{"metadata": {{"name": "{}"}}}})", admin_.namespace_name));
}

void ClusterTest::Server(const std::string& command) {
  if (support::Process({kServerScript, command, ServerFolder()}).Wait() != 0) {
    throw std::runtime_error("server.sh " + command + " failed");
  }
}

Json ClusterTest::Call(const char* method, const std::string& path, const std::string& body,
                       const std::string& type) {
  const std::array headers = {"Authorization: Bearer " + admin_.token, "Content-Type: " + type};
  const internal::HttpReply reply =
      Must(http_->Send(method, admin_.server + path, headers, body,
                       std::chrono::steady_clock::now() + admin_.timeout));
  if (reply.code >= 300) throw std::runtime_error(path + ": " + reply.body);
  return Json::parse(reply.body);
}

Json ClusterTest::Patch(const std::string& path, const std::string& body) {
  return Call("PATCH", path, body, "application/merge-patch+json");
}

void ClusterTest::Apply(const std::string& documents) {
  for (std::size_t start = 0; start < documents.size();) {
    const std::size_t end = std::min(documents.find("\n---\n", start + 1), documents.size());
    const std::string document = documents.substr(start, end - start);
    start = end;
    internal::YamlTree tree;
    ASSERT_EQ(internal::ParseYaml(document, tree), absl::OkStatus());
    const auto& fields = tree.documents.at(0)->entries;
    std::string resource = fields.at("kind").value->text + "s/";
    for (char& c : resource) c = static_cast<char>(std::tolower(c));
    resource += fields.at("metadata").value->entries.at("name").value->text;
    Call("PATCH", Path(fields.at("apiVersion").value->text, resource) + "?fieldManager=test",
         document, "application/apply-patch+yaml");
  }
}

std::string ClusterTest::Path(const std::string& api_version, const std::string& rest) const {
  return fmt::format("/{}/{}/namespaces/{}/{}", api_version == "v1" ? "api" : "apis", api_version,
                     admin_.namespace_name, rest);
}

std::string ClusterTest::Path(const WorkloadOptions& workload) const {
  return Path(workload.api_version, workload.resource + "/" + workload.name);
}

void ClusterTest::CreateWorkload(const std::string& kind, int replicas, const std::string& name) {
  Apply(fmt::format(R"(
apiVersion: apps/v1
kind: {}
metadata: {{name: {}}}
spec:
  replicas: {}
  selector: {{matchLabels: {{app: web}}}}
  template:
    metadata: {{labels: {{app: web}}}}
    spec: {{containers: [{{name: web, image: none}}]}})",
                    kind, name, replicas));
}

int ClusterTest::Replicas(const WorkloadOptions& workload) {
  return Call("GET", Path(workload)).at("spec").at("replicas").get<int>();
}

void ClusterTest::SetReplicas(int replicas, const WorkloadOptions& workload) {
  Patch(Path(workload), fmt::format(R"({{"spec": {{"replicas": {}}}}})", replicas));
}

void ClusterTest::CreateFreeLease() {
  Apply(
      "{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: web-scaler, labels: "
      "{team: shop}}, spec: {leaseDurationSeconds: 1}}");
}

std::string ClusterTest::Token(const std::string& account) {
  Apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: " + account + "}}");
  const Json reply = Call("POST", Path("v1", "serviceaccounts/" + account + "/token"), "{}");
  return reply.at("status").at("token").get<std::string>();
}

std::string ClusterTest::GrantDocumentedRights() {
  Apply(ReadFile(BELLOWS_SOURCE_DIR "/tests/kubernetes/manifests/rights.yaml"));
  Connection account = admin_;
  account.token = Token("web-scaler");
  const auto pool = Must(OpenWorkload(account, {.name = "web"}));
  EXPECT_TRUE(Eventually([&] { return Look(*pool).ok(); }));
  return account.token;
}

std::unique_ptr<Controller> ClusterTest::Control(const Connection& connection,
                                                 const WorkloadOptions& workload,
                                                 PoolOptions options) {
  StrategyPtr strategy =
      MakeStrategy([this](const Snapshot&, const Context&) { return Proposal::Size(wanted_); });
  return Must(Controller::Create(std::move(options), std::move(strategy),
                                 Must(OpenWorkload(connection, workload))));
}

}  // namespace bellows::kubernetes_live
