#include "adapters/kubernetes/credentials.h"
#include "bellows/adapters/kubernetes/election.h"
#include "bellows/adapters/kubernetes/workload.h"
#include "kubernetes/stub_server.h"
#include "kubernetes/support.h"

namespace bellows::kubernetes_options_test {

using namespace std::chrono_literals;
using namespace kubernetes;
using namespace kubernetes_support;
using Code = absl::StatusCode;
using internal::ResolveEndpoint;

// Only parsed: nothing in this file connects to it.
constexpr const char* kServer = "https://cluster.invalid";

TEST(KubernetesOptions, NoNameCanChangeTheUrl) {
  const StubServer server([](const std::string&) { return Http(404, ""); });
  const auto refused = [](const char* field) {
    return Fails(Code::kInvalidArgument, std::string(field) + " is \"");
  };
  for (const std::string& name : std::vector<std::string>{
           "..", ".", "a/b/c", "a?x=1", "a#b", "a%2f", "Web", "a b", "a\r\nb", "-a", "a-", "a..b",
           std::string("a\0b", 3), std::string(254, 'a')}) {
    SCOPED_TRACE(name);
    Connection connection = server.connection();
    EXPECT_THAT(OpenWorkload(connection, {.name = name}).status(), refused("name"));
    EXPECT_THAT(OpenWorkload(connection, {.name = "a", .resource = name}).status(),
                refused("resource"));
    EXPECT_THAT(OpenWorkload(connection, {.name = "a", .api_version = name + "/v1"}).status(),
                refused("api_version"));
    EXPECT_THAT(Election::Join(connection, {.lease_name = name}).status(), refused("lease_name"));
    connection.namespace_name = name;
    EXPECT_THAT(OpenWorkload(connection, {.name = "a"}).status(), refused("namespace_name"));
  }
  EXPECT_THAT(OpenWorkload(server.connection(), {}).status(), refused("name"));
  EXPECT_EQ(server.connections(), 0);
}

TEST(KubernetesOptions, ThePathFollowsTheGroupAndThePrefix) {
  const StubServer server([](const std::string&) { return Http(404, ""); });
  Connection connection = server.connection();
  connection.server += "/clusters/one/";
  const auto pool = Must(OpenWorkload(
      connection, {.name = "a.b", .resource = "replicationcontrollers", .api_version = "v1"}));
  EXPECT_EQ(Look(*pool).status().code(), Code::kNotFound);
  EXPECT_THAT(server.requests().at(0),
              testing::StartsWith("GET /clusters/one/api/v1/namespaces/default/"
                                  "replicationcontrollers/a.b/scale?timeout="));
}

TEST(KubernetesOptions, ATokenNeverTravelsInTheClear) {
  for (const char* server : {"http://cluster.invalid", "http://127.0.0.1.cluster.invalid",
                             "cluster.invalid:6443", "ftp://127.0.0.1", "https://"}) {
    EXPECT_THAT(ResolveEndpoint({.server = server}).status(),
                Fails(Code::kInvalidArgument, "but must be https://"))
        << server;
  }
  for (const char* server : {kServer, "http://localhost:1", "http://[::1]:1"}) {
    EXPECT_EQ(ResolveEndpoint({.server = server}).status(), absl::OkStatus());
  }
}

TEST(KubernetesOptions, NoErrorShowsASecret) {
  const TempFolder folder;
  for (const Connection& connection : std::vector<Connection>{
           {.server = "https://me:secret@cluster.invalid"},
           {.server = kServer, .token = "secret\r\nX-Other: 1"},
           {.server = kServer, .token = "secret", .token_file = folder.Write("a", "secret")},
           {.server = kServer, .token_file = folder.Write("b", "Bearer secret")},
           {.server = kServer,
           .token_file = folder.Write("c", "secret" + std::string(20000, 'x'))}}) {
    const absl::Status status = ResolveEndpoint(connection).status();
    EXPECT_FALSE(status.ok());
    EXPECT_THAT(status.ToString(), testing::Not(testing::HasSubstr("secret")));
  }
}

TEST(KubernetesOptions, AMissingFileIsNamed) {
  const TempFolder folder;
  const std::string path = folder.path() + "/gone";
  EXPECT_THAT(ResolveEndpoint({.server = kServer, .ca_file = path}).status(),
              Fails(Code::kFailedPrecondition, "CA file \"" + path + "\": No such file"));
  EXPECT_THAT(ResolveEndpoint({.server = kServer, .token_file = folder.path()}).status(),
              Fails(Code::kFailedPrecondition, "Is a directory"));
}

TEST(KubernetesOptions, APodSuppliesWhatIsLeftOut) {
  const TempFolder folder;
  folder.Write("ca.crt", "");
  folder.Write("token", "\xEF\xBB\xBFword\r\n");
  folder.Write("namespace", "shop\n");
  const PodEnvironment pod("::1", "443");
  const Connection in_pod =
      Must(ResolveEndpoint({.service_account_folder = folder.path()})).connection;
  EXPECT_EQ(in_pod.server, "https://[::1]:443");
  EXPECT_EQ(in_pod.namespace_name, "shop");
  EXPECT_EQ(in_pod.token, "word");

  // The pod's token is for the pod's cluster alone.
  const Connection other =
      Must(ResolveEndpoint({.server = kServer, .service_account_folder = folder.path()}))
          .connection;
  EXPECT_EQ(other.token + other.token_file + other.ca_file, "");
}

TEST(KubernetesOptions, OutsideAPodTheServerMustBeNamed) {
  const TempFolder folder;
  const PodEnvironment none(nullptr, "");
  EXPECT_THAT(ResolveEndpoint({.service_account_folder = folder.path()}).status(),
              Fails(Code::kFailedPrecondition, "this is not a pod"));
}

TEST(KubernetesOptions, ATermMustEndBeforeItsLease) {
  const StubServer server([](const std::string&) { return Http(404, ""); });
  const auto join = [&](const ElectionOptions& options) {
    return Election::Join(server.connection(), options).status();
  };
  EXPECT_THAT(join({.lease_name = "a", .lease_duration = 10s}),
              Fails(Code::kInvalidArgument, "lease_duration is 10s, but must be above 10s"));
  EXPECT_THAT(join({.lease_name = "a", .retry_period = 12s}),
              Fails(Code::kInvalidArgument, "renew_deadline is 10s, but must be above 12s"));
}

TEST(KubernetesOptions, AWriteThatCouldDoHarmIsNotSent) {
  const StubServer server([](const std::string&) { return Http(404, ""); });
  const auto pool = Must(OpenWorkload(server.connection(), {.name = "web"}));
  EXPECT_THAT(pool->Resize(3, ""), Fails(Code::kInvalidArgument, "needs the version"));
  EXPECT_THAT(pool->Resize(0, "7"), Fails(Code::kFailedPrecondition, "scale_to_zero"));
  EXPECT_EQ(server.connections(), 0);
}

}  // namespace bellows::kubernetes_options_test
