#include "kubernetes/live/cluster.h"
#include "support/process.h"

namespace bellows::kubernetes_live {

class Access : public ClusterTest {
 protected:
  void SetUp() override {
    ClusterTest::SetUp();
    CreateWorkload("Deployment", 2);
  }

  Connection As(const std::string& token) const {
    Connection connection = admin_;
    connection.token = token;
    return connection;
  }

  static absl::Status ErrorOfLook(const Connection& connection, const std::string& name = "web") {
    return Look(*Must(OpenWorkload(connection, {.name = name}))).status();
  }
};

TEST_F(Access, TheDocumentedRightsScaleOneWorkloadAndSeeItsPause) {
  CreateWorkload("Deployment", 2, "other");
  const Connection account = As(GrantDocumentedRights());
  wanted_ = 5;
  const auto controller = Control(account, {.name = "web"});
  controller->Tick();
  EXPECT_EQ(Replicas(), 5);

  Patch(Path({.name = "web"}), R"({"metadata": {"annotations": {"bellows/paused": "true"}}})");
  wanted_ = 6;
  EXPECT_EQ(controller->Tick().held_by, Guard::kPause);
  EXPECT_THAT(ErrorOfLook(account, "other"), Fails(Code::kPermissionDenied, "\"other\""));
}

TEST_F(Access, TheRuleForTheScaleIsEnoughAlone) {
  const Connection account = As(GrantDocumentedRights());
  Patch(Path({.name = "web"}), R"({"metadata": {"annotations": {"bellows/paused": "true"}}})");
  Call("PATCH", Path("rbac.authorization.k8s.io/v1", "roles/web-scaler"),
       R"([{"op": "remove", "path": "/rules/2"}, {"op": "remove", "path": "/rules/1"}])",
       "application/json-patch+json");
  wanted_ = 5;
  EXPECT_TRUE(Eventually([&] {
    Control(account, {.name = "web"})->Tick();
    return Replicas() == 5;
  }));

  // A copy that can never lead says why.
  const auto election = Must(Election::Join(account, {.lease_name = "web-scaler"}));
  const auto pool = Must(OpenWorkload(account, {.name = "web", .election = election}));
  EXPECT_TRUE(Eventually([&] {
    return testing::Matches(Fails(Code::kPermissionDenied, "leases"))(Look(*pool).status());
  }));
}

TEST_F(Access, AnAccountWithoutRightsIsToldWhatItLacks) {
  wanted_ = 5;
  const auto controller = Control(As(Token("nobody")), {.name = "web"});
  EXPECT_EQ(controller->Tick().cause.reason, Reason::kError);
  EXPECT_THAT(controller->last_report()->error,
              Fails(Code::kPermissionDenied, "nobody\" cannot get resource \"deployments/scale\""));
  EXPECT_EQ(Replicas(), 2);
  EXPECT_THAT(ErrorOfLook(As("")), Fails(Code::kPermissionDenied, "system:anonymous"));
  EXPECT_THAT(ErrorOfLook(As("unknown")), Fails(Code::kUnauthenticated, "HTTP 401"));
}

TEST_F(Access, AServerThatCannotBeVerifiedIsRefused) {
  const auto unverified =
      Fails(Code::kFailedPrecondition, "cannot verify the server's certificate");
  Connection connection = admin_;
  connection.ca_file = files_.path() + "/other.crt";
  ASSERT_EQ(support::Process(
                {"/usr/bin/env", "openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj",
                 "/CN=other", "-keyout", files_.path() + "/other.key", "-out", connection.ca_file},
                files_.path() + "/openssl.log")
                .Wait(),
            0);
  const auto pool = Must(OpenWorkload(connection, {.name = "web"}));
  EXPECT_THAT(Look(*pool).status(), unverified);
  files_.Write("other.crt", ReadFile(admin_.ca_file));
  EXPECT_EQ(Look(*pool).status(), absl::OkStatus());

  connection.ca_file = "";
  EXPECT_THAT(ErrorOfLook(connection), unverified);
  // The certificate is for the address, not for this name.
  connection = admin_;
  connection.server = "https://localhost" + admin_.server.substr(admin_.server.rfind(':'));
  EXPECT_THAT(ErrorOfLook(connection), unverified);
}

TEST_F(Access, APodConfiguresItselfAndFollowsItsToken) {
  files_.Write("token", GrantDocumentedRights());
  files_.Write("ca.crt", ReadFile(admin_.ca_file));
  files_.Write("namespace", admin_.namespace_name);
  const PodEnvironment pod("127.0.0.1", admin_.server.substr(admin_.server.rfind(':') + 1));
  const auto pool = Must(OpenWorkload(
      {.timeout = admin_.timeout, .service_account_folder = files_.path()}, {.name = "web"}));
  EXPECT_EQ(Must(Look(*pool)).requested_instances, 2);

  // The server names the account, which shows which token was sent.
  files_.Write("token", Token("successor"));
  EXPECT_THAT(Look(*pool).status(), Fails(Code::kPermissionDenied, "successor"));
  files_.Write("token", "expired");
  EXPECT_EQ(Look(*pool).status().code(), Code::kUnauthenticated);
  files_.Write("token", Token("web-scaler") + "\n");
  EXPECT_EQ(pool->Resize(3, Must(Look(*pool)).version), absl::OkStatus());

  // A file caught in the middle of being rewritten costs no round.
  files_.Write("token", "");
  EXPECT_EQ(Must(Look(*pool)).requested_instances, 3);
}

}  // namespace bellows::kubernetes_live
