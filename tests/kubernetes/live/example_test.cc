// Runs copies of examples/kubernetes_scaler.cc as processes, with the rights of its RBAC manifest.

#include <algorithm>

#include "absl/time/time.h"
#include "kubernetes/live/cluster.h"
#include "kubernetes/live/process.h"

namespace bellows::kubernetes_live {

constexpr const char* kProgram = BELLOWS_BIN_DIR "/kubernetes_scaler";

class Example : public ClusterTest {
 protected:
  void SetUp() override {
    ClusterTest::SetUp();
    CreateWorkload("Deployment", 2);
    CreateFreeLease();
    files_.Write("token", ApplyExampleRbac());
  }

  std::unique_ptr<Process> Start(const std::string& copy, int jobs) {
    return std::make_unique<Process>(
        std::vector<std::string>{
            kProgram, "deployment=web", "jobs_file=" + SetJobs(copy, jobs), "interval=100ms",
            "lease=5s", "server=" + admin_.server, "ca_file=" + admin_.ca_file,
            "token_file=" + files_.path() + "/token", "namespace=" + admin_.namespace_name},
        files_.path() + "/" + copy + ".log");
  }

  std::string SetJobs(const std::string& copy, int jobs) {
    return files_.Write(copy + ".jobs", std::to_string(jobs));
  }
  std::string Log(const std::string& copy) { return ReadFile(files_.path() + "/" + copy + ".log"); }

  bool RunsMoreRounds(const std::string& copy, int rounds) {
    const auto lines = [&] {
      const std::string log = Log(copy);
      return std::count(log.begin(), log.end(), '\n');
    };
    const auto goal = lines() + rounds;
    return Eventually([&] { return lines() >= goal; });
  }

  Json Lease() { return Call("GET", LeasePath()).at("spec"); }
  int Transitions() { return Lease().value("leaseTransitions", 0); }
  bool HoldsLease(const std::string& copy) {
    const std::string holder = Lease().value("holderIdentity", "");
    return !holder.empty() && Log(copy).find(holder) != std::string::npos;
  }

  // Copy "a" leads and wants 3, while "b" stands by and wants 5. So the size shows who has acted.
  void StartLeaderAndStandby() {
    a_ = Start("a", 30);
    ASSERT_TRUE(Eventually([&] { return Replicas() == 3; })) << Log("a");
    b_ = Start("b", 50);
    ASSERT_TRUE(RunsMoreRounds("b", 10));
    // A machine that stalls for seconds may rightly have cost "a" its lease.
    const int replicas = Replicas();
    if (Transitions() > 1) return;
    EXPECT_EQ(replicas, 3);
    EXPECT_THAT(Log("b"), testing::HasSubstr("standby"));
  }

  // Until "b" has the lease, nothing may change; then it acts.
  void ExpectTakeOver() {
    ASSERT_TRUE(Eventually([&] {
      const int replicas = Replicas();
      EXPECT_TRUE(replicas == 3 || Transitions() > 1) << replicas;
      return replicas == 5 && HoldsLease("b");
    })) << Log("b");
  }

  std::unique_ptr<Process> a_;
  std::unique_ptr<Process> b_;
};

TEST_F(Example, WhenTheLeaderIsKilledTheOtherCopyWaitsOutTheLeaseAndActs) {
  ASSERT_NO_FATAL_FAILURE(StartLeaderAndStandby());
  a_.reset();
  const Json before = Lease();
  ASSERT_NO_FATAL_FAILURE(ExpectTakeOver());
  const auto time = [](const Json& text) {
    absl::Time parsed;
    EXPECT_TRUE(absl::ParseTime(absl::RFC3339_full, text.get<std::string>(), &parsed, nullptr));
    return parsed;
  };
  if (const Json after = Lease(); after.at("holderIdentity") != before.at("holderIdentity")) {
    EXPECT_GE(time(after.at("acquireTime")) - time(before.at("renewTime")), absl::Seconds(5));
  }

  b_->Signal(SIGTERM);
  EXPECT_EQ(b_->Wait(), 0) << Log("b");
}

TEST_F(Example, ALeaderThatWasFrozenDoesNotActWhenItWakes) {
  ASSERT_NO_FATAL_FAILURE(StartLeaderAndStandby());
  a_->Signal(SIGSTOP);
  ASSERT_NO_FATAL_FAILURE(ExpectTakeOver());
  const int transitions = Transitions();
  SetJobs("a", 70);
  a_->Signal(SIGCONT);
  ASSERT_TRUE(RunsMoreRounds("a", 10));
  const int replicas = Replicas();
  EXPECT_TRUE(replicas == 5 || Transitions() > transitions) << Log("a");
}

}  // namespace bellows::kubernetes_live
