#include <fmt/core.h>

#include "absl/strings/ascii.h"
#include "kubernetes/live/cluster.h"

namespace bellows::kubernetes_live {

class Workloads : public ClusterTest {
 protected:
  // A cache has its size in spec.replicas. So has a farm, which is cluster-scoped. A note has no
  // scale subresource.
  void DefineCustomKinds() {
    for (const std::string name : {"Cache", "Farm", "Note"}) {
      const std::string kind = absl::AsciiStrToLower(name);
      const char* scale =
          "scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}";
      Call("PATCH",
           "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/" + kind +
               "s.example.com?fieldManager=test",
           fmt::format(R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: {0}s.example.com}}
spec:
  group: example.com
  scope: {3}
  names: {{plural: {0}s, kind: {1}}}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {{{2}}}
      schema: {{openAPIV3Schema: {{type: object, x-kubernetes-preserve-unknown-fields: true}}}})",
                       kind, name, kind == "note" ? "" : scale,
                       kind == "farm" ? "Cluster" : "Namespaced"),
           "application/apply-patch+yaml");
    }
  }

  // A new kind takes a moment to be served.
  void CreateCustom(const std::string& kind, const std::string& spec) {
    DefineCustomKinds();
    ASSERT_TRUE(Eventually([&] {
      try {
        Apply("{apiVersion: example.com/v1, kind: " + kind +
              ", metadata: {name: web}, spec: " + spec + "}");
        return true;
      } catch (const std::runtime_error&) {
        return false;
      }
    }));
  }

  void ExpectUpDownAndThroughZero(WorkloadOptions workload) {
    workload.scale_to_zero = true;
    const auto controller = Control(admin_, workload);
    int before = 2;
    for (const int size : {5, 3, 0, 0, 4}) {
      wanted_ = size;
      EXPECT_EQ(controller->Tick().current_instances, std::exchange(before, size));
      EXPECT_EQ(controller->last_report()->error, absl::OkStatus());
      EXPECT_EQ(Replicas(workload), size);
    }
  }

  void Annotate(const std::string& key, const Json& value) {
    Json patch;
    patch["metadata"]["annotations"][key] = value;
    Patch(Path(web_), patch.dump());
  }

  absl::Status ErrorOfLook(const WorkloadOptions& workload) {
    return Look(*Must(OpenWorkload(admin_, workload))).status();
  }

  const WorkloadOptions web_ = {.name = "web"};
  const WorkloadOptions cache_ = {
      .name = "web", .resource = "caches", .api_version = "example.com/v1"};
};

TEST_F(Workloads, ADeploymentGoesUpDownAndThroughZero) {
  CreateWorkload("Deployment", 2);
  ExpectUpDownAndThroughZero(web_);
}

TEST_F(Workloads, AStatefulSetGoesUpDownAndThroughZero) {
  CreateWorkload("StatefulSet", 2);
  ExpectUpDownAndThroughZero({.name = "web", .resource = "statefulsets"});
}

TEST_F(Workloads, ACustomResourceGoesUpDownAndThroughZero) {
  CreateCustom("Cache", "{replicas: 2}");
  ExpectUpDownAndThroughZero(cache_);
}

TEST_F(Workloads, AClusterScopedResourceIsScaledAndPaused) {
  DefineCustomKinds();
  const std::string path = "/apis/example.com/v1/farms/web";
  const WorkloadOptions farm = {
      .name = "web", .resource = "farms", .api_version = "example.com/v1"};
  const auto pool = Must(OpenWorkload(admin_, farm));
  ASSERT_TRUE(Eventually([&] {
    return testing::Matches(Fails(Code::kNotFound, "\"web\" not found"))(Look(*pool).status());
  }));
  Call("POST", "/apis/example.com/v1/farms", R"({"apiVersion": "example.com/v1", "kind": "Farm",
      "metadata": {"name": "web", "labels": {"bellows/paused": "shrinking"}},
      "spec": {"replicas": 2}})");
  wanted_ = 5;
  Control(admin_, farm)->Tick();
  EXPECT_EQ(Call("GET", path).at("spec").at("replicas"), 5);
  EXPECT_EQ(Must(Look(*pool)).paused, Paused::kShrinking);

  // Rights within a namespace do not reach it.
  CreateWorkload("Deployment", 2);
  Connection account = admin_;
  account.token = GrantDocumentedRights();
  Patch(Path("rbac.authorization.k8s.io/v1", "roles/web-scaler"),
        R"({"rules": [{"apiGroups": ["example.com"], "resources": ["*"], "verbs": ["*"]}]})");
  const auto limited = Must(OpenWorkload(account, farm));
  EXPECT_TRUE(Eventually([&] {
    return testing::Matches(Fails(Code::kPermissionDenied, "takes a ClusterRoleBinding"))(
        Look(*limited).status());
  }));
  Call("DELETE", path);
}

// It has no status subresource, so a write to its status raises its generation too.
TEST_F(Workloads, ACustomResourcesStatusIsReadOnlyAsFarAsItGoes) {
  CreateCustom("Cache", "{replicas: 3}");
  Patch(Path(cache_), R"({"status": {"replicas": 3}})");
  const auto pool = Must(OpenWorkload(admin_, cache_));
  const Snapshot snapshot = Must(Look(*pool));
  EXPECT_EQ(snapshot.ready_instances, std::nullopt);
  Patch(Path(cache_), R"({"status": {"readyReplicas": 2}})");
  EXPECT_EQ(pool->Resize(4, snapshot.version), absl::OkStatus());
  EXPECT_EQ(Must(Look(*pool)).ready_instances, 2);
}

TEST_F(Workloads, TheHostAddsToTheCountsAndCannotLiftAPause) {
  CreateWorkload("Deployment", 4);
  Patch(Path(web_) + "/status", R"({"status": {"replicas": 3}})");
  Annotate("bellows/paused", "growing");
  const auto pool = Must(OpenWorkload(admin_, web_, [](Snapshot& snapshot) {
    snapshot.load = Load{.queued = snapshot.requested_instances};
    snapshot.paused = Paused::kShrinking;
    return absl::OkStatus();
  }));
  const Snapshot snapshot = Must(Look(*pool));
  EXPECT_EQ(snapshot.observed_instances, 3);
  EXPECT_EQ(snapshot.load.value().queued, 4);
  EXPECT_EQ(snapshot.paused, Paused::kFully);
}

TEST_F(Workloads, ARefusalNamesItsCause) {
  CreateWorkload("Deployment", 2);
  CreateCustom("Cache", "{}");
  CreateCustom("Note", "{replicas: 1}");
  EXPECT_THAT(ErrorOfLook({.name = "gone"}), Fails(Code::kNotFound, "\"gone\" not found"));
  EXPECT_THAT(
      ErrorOfLook({.name = "web", .api_version = "nowhere.example.com/v1"}),
      Fails(Code::kNotFound, "404 page not found (the server has no API nowhere.example.com/v1)"));
  EXPECT_THAT(ErrorOfLook({.name = "web", .resource = "deployment"}),
              Fails(Code::kNotFound, "apps/v1 has no resource deployment"));
  // The server lists a new kind a moment after it starts to serve it.
  EXPECT_TRUE(Eventually([&] {
    return testing::Matches(Fails(Code::kNotFound, "notes have no scale subresource"))(
        ErrorOfLook({.name = "web", .resource = "notes", .api_version = "example.com/v1"}));
  }));
  EXPECT_THAT(ErrorOfLook(cache_), Fails(Code::kInternal, "replicas field set?"));

  const auto pool = Must(OpenWorkload(admin_, web_));
  EXPECT_THAT(pool->Resize(-1, Must(Look(*pool)).version), Fails(Code::kInvalidArgument, "422"));
  EXPECT_EQ(Replicas(), 2);
}

TEST_F(Workloads, AWriteBetweenObservingAndResizingWins) {
  CreateWorkload("Deployment", 2);
  bool interfere = true;
  const auto pool = Must(OpenWorkload(admin_, web_, [&](Snapshot&) {
    if (std::exchange(interfere, false)) SetReplicas(7);
    return absl::OkStatus();
  }));
  const auto controller = Must(Controller::Create({}, Fixed(4), pool));
  controller->Tick();
  EXPECT_EQ(Replicas(), 7);
  // No back-off follows a conflict.
  EXPECT_EQ(controller->Tick().current_instances, 7);
  EXPECT_EQ(Replicas(), 4);
}

TEST_F(Workloads, RepeatedOutsideChangesAreARival) {
  CreateWorkload("Deployment", 4);
  wanted_ = 4;
  const auto controller = Control(admin_, web_);
  controller->Tick();
  for (int change = 1; change <= 3; ++change) {
    SetReplicas(9);
    controller->Tick();
    EXPECT_EQ(controller->last_report()->status.rival_controller, change == 3);
  }
}

TEST_F(Workloads, AnOperatorsUpgradeIsNotFought) {
  CreateCustom("Cache", "{replicas: 3}");
  for (const bool scale_to_zero : {false, true}) {
    WorkloadOptions workload = cache_;
    workload.scale_to_zero = scale_to_zero;
    wanted_ = 4;
    const auto controller = Control(admin_, workload, {.min_instances = 2});
    controller->Tick();
    SetReplicas(0, cache_);
    for (int round = 0; round < 3; ++round) {
      EXPECT_EQ(controller->Tick().held_by, Guard::kUnsettled);
    }
    EXPECT_EQ(Replicas(cache_), 0);
    SetReplicas(4, cache_);
    wanted_ = 5;
    controller->Tick();
    EXPECT_EQ(Replicas(cache_), 5);
    EXPECT_FALSE(controller->last_report()->status.rival_controller);
  }
}

TEST_F(Workloads, AnOperatorsZeroThatBeatsOursIsTheOperators) {
  CreateWorkload("Deployment", 2);
  const auto pool = Must(OpenWorkload(admin_, {.name = "web", .scale_to_zero = true}));
  const std::string version = Must(Look(*pool)).version;
  SetReplicas(0);
  EXPECT_THAT(pool->Resize(0, version), Fails(Code::kAborted, "HTTP 409"));
  EXPECT_TRUE(Must(Look(*pool)).unsettled);
}

TEST_F(Workloads, AZeroFoundAtTheStartIsLeftOnlyByAPoolThatScalesToZero) {
  CreateWorkload("Deployment", 0);
  wanted_ = 3;
  Control(admin_, web_, {.min_instances = 1})->Tick();
  EXPECT_EQ(Replicas(), 0);
  Control(admin_, {.name = "web", .scale_to_zero = true})->Tick();
  EXPECT_EQ(Replicas(), 3);
}

TEST_F(Workloads, PauseAnnotationsAreRead) {
  CreateWorkload("Deployment", 2);
  const auto pool = Must(OpenWorkload(admin_, web_));
  const std::vector<std::tuple<std::string, std::string, Paused>> cases = {
      {"bellows/paused", "true", Paused::kFully},
      {"bellows/paused", "until Monday", Paused::kFully},
      {"bellows/paused", "False", Paused::kNo},
      {"bellows/paused", "growing", Paused::kGrowing},
      {"bellows/paused", "shrinking", Paused::kShrinking},
      {"autoscaling.keda.sh/paused", "true", Paused::kFully},
      {"autoscaling.keda.sh/paused", "false", Paused::kNo},
      {"autoscaling.keda.sh/paused", "no", Paused::kNo},
      {"autoscaling.keda.sh/paused-replicas", "0", Paused::kFully},
      {"autoscaling.keda.sh/paused-scale-in", "true", Paused::kShrinking},
      {"autoscaling.keda.sh/paused-scale-out", "true", Paused::kGrowing},
      {"example.com/paused", "true", Paused::kNo}};
  for (const auto& [key, value, paused] : cases) {
    Annotate(key, value);
    EXPECT_EQ(Must(Look(*pool)).paused, paused) << key << ": " << value;
    Annotate(key, nullptr);
    EXPECT_EQ(Must(Look(*pool)).paused, Paused::kNo) << key;
  }
}

TEST_F(Workloads, APauseDuringARoundStopsItsWrite) {
  CreateWorkload("Deployment", 2);
  const auto pool = Must(OpenWorkload(admin_, web_, [&](Snapshot&) {
    Annotate("bellows/paused", "true");
    return absl::OkStatus();
  }));
  const auto controller = Must(Controller::Create({}, Fixed(4), pool));
  controller->Tick();
  EXPECT_EQ(controller->Tick().held_by, Guard::kPause);
  EXPECT_EQ(Replicas(), 2);
}

}  // namespace bellows::kubernetes_live
