// Conflicts, throttling and handover, in orders of events that a real server cannot be held to.

#include <algorithm>
#include <atomic>
#include <memory>

#include "bellows/adapters/kubernetes/election.h"
#include "bellows/adapters/kubernetes/workload.h"
#include "kubernetes/stub_server.h"
#include "kubernetes/support.h"

namespace bellows::kubernetes_busy_server_test {

using namespace std::chrono_literals;
using namespace kubernetes;
using namespace kubernetes_support;
using Code = absl::StatusCode;

std::ptrdiff_t Count(const StubServer& server, const std::string& text) {
  return std::ranges::count_if(server.requests(), [&](const std::string& request) {
    return request.find(text) != std::string::npos;
  });
}

bool IsFor(const std::string& request, const char* part) {
  return request.find(part) != std::string::npos;
}

// Keeps one lease, which starts with this spec.
class LeaseStore {
 public:
  explicit LeaseStore(const std::string& spec = R"({"leaseDurationSeconds":1})")
      : lease_(R"({"metadata":{"resourceVersion":"1"},"spec":)" + spec + "}") {}

  StubReply operator()(const std::string& request) {
    if (request.starts_with("PUT")) lease_ = request.substr(request.find("\r\n\r\n"));
    return Http(200, lease_);
  }

 private:
  std::string lease_;
};

std::shared_ptr<Election> Join(const StubServer& server, Duration retry_period) {
  return Must(Election::Join(server.connection(), {.lease_name = "web",
                                                   .lease_duration = 3h,
                                                   .renew_deadline = 2h,
                                                   .retry_period = retry_period}));
}

bool ComesToLead(const Election& election) {
  return Eventually([&] { return election.term().has_value(); });
}

TEST(KubernetesConflicts, RetriesEndAndDoNotRepeatAForbiddenRead) {
  int version = 0;
  const StubServer server([&](const std::string& request) {
    if (request.starts_with("PATCH")) return Http(409, "");
    return IsFor(request, "/scale") ? Scale("2", ++version) : Http(403, "");
  });
  const auto pool = Must(OpenWorkload(server.connection(), {.name = "web"}));
  EXPECT_THAT(pool->Resize(3, Must(Look(*pool)).version),
              Fails(Code::kAborted, "changed under 8 writes in a row"));
  EXPECT_EQ(Count(server, "PATCH"), 8);
  EXPECT_EQ(Count(server, "/web?"), 1);
}

TEST(KubernetesConflicts, AVersionOtherThanTheLastSnapshotsIsNotRetried) {
  const StubServer server([](const std::string& request) {
    return request.starts_with("PATCH") ? Http(409, "") : Scale("2", 7);
  });
  const auto pool = Must(OpenWorkload(server.connection(), {.name = "web"}));
  ASSERT_EQ(Must(Look(*pool)).version, "7");
  EXPECT_THAT(pool->Resize(3, "6"), Fails(Code::kAborted, "HTTP 409"));
  EXPECT_EQ(Count(server, "PATCH"), 1);
}

TEST(KubernetesConflicts, ALeaderDeposedBetweenTwoTriesDoesNotWriteAgain) {
  std::atomic<bool> deposed = false;
  const StubServer leases(
      [&, ours = LeaseStore(),
       theirs = LeaseStore(R"({"holderIdentity":"b"})")](const std::string& request) mutable {
        return deposed ? theirs(request) : ours(request);
      });
  const auto election = Join(leases, 20ms);
  ASSERT_TRUE(ComesToLead(*election));
  const StubServer server([&](const std::string& request) {
    if (!request.starts_with("PATCH")) return Scale("2");
    deposed = true;
    EXPECT_TRUE(Eventually([&] { return !election->term(); }));
    return Http(409, "");
  });
  const auto pool = Must(OpenWorkload(server.connection(), {.name = "web", .election = election}));
  EXPECT_THAT(pool->Resize(3, Must(Look(*pool)).version), Fails(Code::kAborted, "has not led"));
  EXPECT_EQ(Count(server, "PATCH"), 1);
}

TEST(KubernetesThrottling, ALeaderStillRenewsAndGivesUpItsLease) {
  std::atomic<bool> throttling = false;
  const StubServer server([&, lease = LeaseStore()](const std::string& request) mutable {
    return throttling ? Http(429, "", "Retry-After: 60\r\n") : lease(request);
  });
  auto election = Join(server, 20ms);
  ASSERT_TRUE(ComesToLead(*election));
  throttling = true;
  const std::size_t before = server.requests().size();
  ASSERT_TRUE(Eventually([&] { return server.requests().size() > before + 3; }));
  EXPECT_THAT(election->status(), Fails(Code::kResourceExhausted, "HTTP 429"));

  const Term term = election->term().value();
  throttling = false;
  ASSERT_TRUE(Eventually([&] { return election->term().value().until > term.until; }));
  EXPECT_EQ(election->term().value().since, term.since);
  election.reset();
  EXPECT_THAT(server.requests().back(), testing::HasSubstr(R"("holderIdentity":"")"));
}

TEST(KubernetesThrottling, AStandbyKeepsQuiet) {
  const StubServer server([](const std::string&) { return Http(429, "", "Retry-After: 60\r\n"); });
  const auto election = Join(server, 20ms);
  EXPECT_TRUE(Eventually([&] {
    return testing::Matches(Fails(Code::kResourceExhausted, "not sent"))(election->status());
  }));
}

TEST(KubernetesHandover, ALeaseThatWasGivenUpIsTakenAtFirstSight) {
  const StubServer server(LeaseStore(R"({"holderIdentity":"","leaseDurationSeconds":1})"));
  const auto election = Join(server, 1h);
  ASSERT_TRUE(ComesToLead(*election));
  EXPECT_EQ(Count(server, "GET /"), 1);
}

TEST(KubernetesHandover, AnyOtherIsTakenWhenItLapsesAndNotAtTheNextRetry) {
  for (const char* spec : {R"({"holderIdentity":"gone","leaseDurationSeconds":1})",
                           R"({"holderIdentity":"","leaseDurationSeconds":2})"}) {
    const StubServer server{LeaseStore(spec)};
    const Time start = std::chrono::steady_clock::now();
    const auto election = Join(server, 1h);
    ASSERT_TRUE(ComesToLead(*election)) << spec;
    EXPECT_GE(election->term().value().since - start, 1s) << spec;
    EXPECT_EQ(Count(server, "GET /"), 2) << spec;
  }
}

TEST(KubernetesDiscovery, IfItIsForbiddenEveryCauseOfA404IsNamed) {
  const StubServer server(
      [](const std::string& request) { return Http(IsFor(request, "/scale") ? 404 : 403, ""); });
  const absl::Status error =
      Look(*Must(OpenWorkload(server.connection(), {.name = "web"}))).status();
  EXPECT_THAT(error, Fails(Code::kNotFound, "may be cluster-scoped"));
  EXPECT_THAT(error, Fails(Code::kNotFound, "GET /apis/apps/v1: HTTP 403"));
}

}  // namespace bellows::kubernetes_busy_server_test
