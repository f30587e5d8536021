#include <algorithm>
#include <vector>

#include "kubernetes/live/cluster.h"

namespace bellows::kubernetes_live {

using namespace std::chrono_literals;

class Elections : public ClusterTest {
 protected:
  static std::shared_ptr<Election> Join(const Connection& connection, std::chrono::seconds lease) {
    return Must(Election::Join(connection, {.lease_name = "web-scaler",
                                            .identity = "twin",
                                            .lease_duration = lease,
                                            .renew_deadline = lease - 1s,
                                            .retry_period = 200ms}));
  }

  // A lease that no delay on a busy machine can make lapse.
  std::shared_ptr<Election> JoinForLong() { return Join(admin_, 1h); }

  static bool ComesToLead(const Election& election) {
    return Eventually([&] { return election.term().has_value(); });
  }
};

TEST_F(Elections, RacingCopiesNeverLeadAtOnceEvenIfTheLeaseIsDeleted) {
  CreateWorkload("Deployment", 2);
  Connection account = admin_;
  account.token = GrantDocumentedRights();
  // This one renews too seldom to notice soon that its lease has gone.
  const Time start = std::chrono::steady_clock::now();
  const auto first = Must(Election::Join(account, {.lease_name = "web-scaler",
                                                   .lease_duration = 5s,
                                                   .renew_deadline = 4900ms,
                                                   .retry_period = 2s}));
  std::optional<Term> term;
  ASSERT_TRUE(Eventually([&] { return (term = first->term()).has_value(); }));
  EXPECT_GE(term->since - start, 5s);

  Call("DELETE", LeasePath());
  const std::vector copies = {first, Join(account, 5s), Join(account, 5s), Join(account, 5s)};
  const Time deleted = std::chrono::steady_clock::now();
  EXPECT_TRUE(Eventually([&] {
    const auto leaders = std::count_if(copies.begin(), copies.end(),
                                       [](const auto& copy) { return copy->term().has_value(); });
    EXPECT_LE(leaders, 1);
    return leaders > 0 && std::chrono::steady_clock::now() - deleted > 3s;
  }));
}

TEST_F(Elections, ALeaderThatLeavesHandsOverAndItsSuccessorWarmsUp) {
  CreateWorkload("Deployment", 5);
  CreateFreeLease();
  auto first = JoinForLong();
  ASSERT_TRUE(ComesToLead(*first));
  const auto second = JoinForLong();
  EXPECT_NE(first->identity(), second->identity());
  const auto controller = Control(admin_, {.name = "web", .election = second});
  wanted_ = 9;
  EXPECT_EQ(controller->Tick().held_by, Guard::kStandby);
  EXPECT_EQ(Replicas(), 5);

  first.reset();
  ASSERT_TRUE(ComesToLead(*second));
  const Json lease = Call("GET", LeasePath());
  EXPECT_EQ(lease.at("spec").at("holderIdentity"), second->identity());
  EXPECT_EQ(lease.at("spec").at("leaseTransitions"), 2);
  EXPECT_EQ(lease.at("metadata").at("labels").at("team"), "shop");

  // With default options it may grow, but not yet shrink.
  controller->Tick();
  EXPECT_EQ(Replicas(), 9);
  wanted_ = 2;
  controller->Tick();
  EXPECT_EQ(Replicas(), 9);
  const auto brief = Control(admin_, {.name = "web", .election = second, .leader_warm_up = 300ms});
  EXPECT_TRUE(Eventually([&] { return brief->Tick().shrinks(); }));
  EXPECT_EQ(Replicas(), 2);
}

TEST_F(Elections, ALeaderDeposedInMidRoundCannotWrite) {
  CreateWorkload("Deployment", 2);
  CreateFreeLease();
  const auto election = JoinForLong();
  ASSERT_TRUE(ComesToLead(*election));
  const auto pool = Must(OpenWorkload(admin_, {.name = "web", .election = election}));
  const Snapshot snapshot = Must(Look(*pool));
  ASSERT_FALSE(snapshot.standby);

  Patch(LeasePath(), R"({"spec": {"holderIdentity": "another"}})");
  ASSERT_TRUE(Eventually([&] { return !election->term(); }));
  EXPECT_THAT(pool->Resize(9, snapshot.version), Fails(Code::kAborted, "has not led"));
  EXPECT_EQ(Replicas(), 2);
}

TEST_F(Elections, ScalingResumesAfterTheServerRestarts) {
  CreateWorkload("Deployment", 2);
  CreateFreeLease();
  const auto election = Join(admin_, 4s);
  const auto controller = Control(admin_, {.name = "web", .election = election});
  const auto reaches_wanted = [&] {
    controller->Tick();
    return Replicas() == wanted_;
  };
  wanted_ = 3;
  ASSERT_TRUE(Eventually(reaches_wanted));

  Server("stop-api");
  wanted_ = 6;
  EXPECT_EQ(controller->Tick().cause.reason, Reason::kError);
  EXPECT_EQ(controller->last_report()->error.code(), Code::kUnavailable);
  EXPECT_TRUE(Eventually([&] { return !election->term(); }));

  Server("start-api");
  EXPECT_TRUE(Eventually(reaches_wanted));
}

}  // namespace bellows::kubernetes_live
