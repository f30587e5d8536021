// Writes by others between a round's snapshot and its resize.

#include <fmt/core.h>

#include "kubernetes/live/cluster.h"

namespace bellows::kubernetes_live {

class Conflicts : public ClusterTest {
 protected:
  void SetUp() override {
    ClusterTest::SetUp();
    CreateWorkload("Deployment", 2);
  }

  void WriteStatus() {
    Patch(Path(web_) + "/status", fmt::format(R"({{"status": {{"replicas": {}}}}})", ++pods_));
  }

  absl::Status ResizeAfter(PoolAccessor& pool, int instances, const std::function<void()>& change) {
    const std::string version = Must(Look(pool)).version;
    change();
    WriteStatus();
    return pool.Resize(instances, version);
  }

  const WorkloadOptions web_ = {.name = "web", .scale_to_zero = true};
  int pods_ = 0;
};

TEST_F(Conflicts, AStatusThatIsWrittenInEveryRoundStopsNoResize) {
  const auto pool = Must(OpenWorkload(admin_, web_));
  for (const int size : {5, 3, 0, 4}) {
    EXPECT_EQ(ResizeAfter(*pool, size, [] {}), absl::OkStatus());
    EXPECT_EQ(Replicas(), size);
    // A zero that took a second try is still ours.
    EXPECT_FALSE(Must(Look(*pool)).unsettled);
  }
}

TEST_F(Conflicts, AnyChangeOfIntentStillWins) {
  const auto pool = Must(OpenWorkload(admin_, web_));
  const auto conflict = Fails(Code::kAborted, "HTTP 409");
  EXPECT_THAT(ResizeAfter(*pool, 5,
                          [&] {
                            Call("DELETE", Path(web_));
                            CreateWorkload("Deployment", 2);
                          }),
              conflict);
  for (const char* patch : {R"({"metadata": {"labels": {"bellows/paused": "shrinking"}}})",
                            R"({"metadata": {"annotations": {"bellows/paused": "true"}}})",
                            R"({"spec": {"template": {"metadata": {"labels": {"build": "2"}}}}})",
                            R"({"spec": {"replicas": 7}})"}) {
    EXPECT_THAT(ResizeAfter(*pool, 5, [&] { Patch(Path(web_), patch); }), conflict) << patch;
  }
  EXPECT_EQ(Replicas(), 7);
}

TEST_F(Conflicts, TheRightToTheScaleIsEnoughToTellThemApart) {
  Connection account = admin_;
  account.token = GrantDocumentedRights();
  Call("PATCH", Path("rbac.authorization.k8s.io/v1", "roles/web-scaler"),
       R"([{"op": "remove", "path": "/rules/1"}])", "application/json-patch+json");
  ASSERT_TRUE(
      Eventually([&] { return !Must(Look(*Must(OpenWorkload(account, web_)))).ready_instances; }));
  const auto pool = Must(OpenWorkload(account, web_));
  EXPECT_EQ(ResizeAfter(*pool, 5, [] {}), absl::OkStatus());
  EXPECT_THAT(ResizeAfter(*pool, 6, [&] { SetReplicas(1); }), Fails(Code::kAborted, "HTTP 409"));
  EXPECT_EQ(Replicas(), 1);
  // Without the workload, the scale's counts are passed on as they are.
  EXPECT_EQ(Must(Look(*pool)).observed_instances, 2);
}

}  // namespace bellows::kubernetes_live
