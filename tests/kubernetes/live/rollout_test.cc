// No controller runs here, so these tests write what the controllers and kubectl would.

#include "kubernetes/live/cluster.h"

namespace bellows::kubernetes_live {

class Rollouts : public ClusterTest {
 protected:
  Snapshot With(const std::string& status, const WorkloadOptions& workload = {.name = "web"}) {
    Patch(Path(workload) + "/status", R"({"status": )" + status + "}");
    return Must(Look(*Must(OpenWorkload(admin_, workload))));
  }
};

TEST_F(Rollouts, TheReadyCountIsReadAndASurgeIsNoSizeToKeep) {
  for (const auto& [kind, resource] :
       {std::pair("Deployment", "deployments"), std::pair("StatefulSet", "statefulsets")}) {
    SCOPED_TRACE(kind);
    CreateWorkload(kind, 20);
    const WorkloadOptions workload = {.name = "web", .resource = resource};
    EXPECT_EQ(With(R"({"replicas": 20, "updatedReplicas": 20})", workload).ready_instances, 0);
    EXPECT_EQ(With(R"({"readyReplicas": 18})", workload).ready_instances, 18);

    const Snapshot surge =
        With(R"({"replicas": 25, "updatedReplicas": 5, "readyReplicas": 23})", workload);
    EXPECT_EQ(surge.observed_instances, 20);
    EXPECT_EQ(surge.ready_instances, 20);
    EXPECT_EQ(surge.paused, Paused::kShrinking);
    EXPECT_FALSE(surge.unsettled);
    EXPECT_EQ(With(R"({"updatedReplicas": 25})", workload).paused, Paused::kNo);
  }
}

TEST_F(Rollouts, OnePastItsDeadlineHoldsNothingBack) {
  CreateWorkload("Deployment", 20);
  const Snapshot snapshot = With(R"({"replicas": 25, "updatedReplicas": 10, "readyReplicas": 15,
      "conditions": [{"type": "Progressing", "status": "False",
                      "reason": "ProgressDeadlineExceeded"}]})");
  EXPECT_EQ(snapshot.observed_instances, 20);
  EXPECT_EQ(snapshot.ready_instances, 15);
  EXPECT_EQ(snapshot.paused, Paused::kNo);
}

TEST_F(Rollouts, TheHostsOwnReadyCountWins) {
  CreateWorkload("Deployment", 4);
  With(R"({"replicas": 4, "updatedReplicas": 4, "readyReplicas": 3})");
  const auto pool = Must(OpenWorkload(admin_, {.name = "web"}, [](Snapshot& snapshot) {
    EXPECT_EQ(snapshot.ready_instances, 3);
    snapshot.ready_instances = 1;
    return absl::OkStatus();
  }));
  EXPECT_EQ(Must(Look(*pool)).ready_instances, 1);
}

TEST_F(Rollouts, APauseByLabelSurvivesAnUndo) {
  CreateWorkload("Deployment", 2);
  const std::string path = Path({.name = "web"});
  const auto pool = Must(OpenWorkload(admin_, {.name = "web"}));
  Patch(path, R"({"metadata": {"labels": {"bellows/paused": "growing"},
                               "annotations": {"bellows/paused": "shrinking"}}})");
  EXPECT_EQ(Must(Look(*pool)).paused, Paused::kFully);
  // An undo replaces these two, and nothing else.
  Call("PATCH", path, R"([
      {"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "older"},
      {"op": "replace", "path": "/metadata/annotations", "value": {}}])",
       "application/json-patch+json");
  EXPECT_EQ(Must(Look(*pool)).paused, Paused::kGrowing);
  Patch(path, R"({"metadata": {"labels": {"bellows/paused": "false"}}})");
  EXPECT_EQ(Must(Look(*pool)).paused, Paused::kNo);
}

}  // namespace bellows::kubernetes_live
