// The accessor and the election, on replies that are hard to get from a real server.

#include <atomic>
#include <memory>

#include "bellows/adapters/kubernetes/election.h"
#include "bellows/adapters/kubernetes/workload.h"
#include "kubernetes/stub_server.h"
#include "kubernetes/support.h"

namespace bellows::kubernetes_replies_test {

using namespace std::chrono_literals;
using namespace kubernetes;
using namespace kubernetes_support;
using Code = absl::StatusCode;
using Clock = std::chrono::steady_clock;
using testing::HasSubstr;
using testing::Not;

std::shared_ptr<PoolAccessor> Open(const Connection& connection) {
  return Must(OpenWorkload(connection, {.name = "web", .scale_to_zero = true}));
}

// Also checks that the accessor works again afterwards.
absl::Status ErrorAfter(const StubReply& reply) {
  int requests = 0;
  const StubServer server([&](const std::string&) { return ++requests == 1 ? reply : Scale("2"); });
  const auto pool = Open(server.connection());
  absl::Status error = Look(*pool).status();
  EXPECT_EQ(Must(Look(*pool)).requested_instances, 2);
  return error;
}

TEST(KubernetesReplies, ATruncatedReplyIsAnError) {
  StubReply cut = Scale("2");
  cut.bytes.resize(cut.bytes.size() - 5);
  cut.hang_up = true;
  EXPECT_THAT(ErrorAfter(cut), Fails(Code::kUnavailable, "GET /apis/apps/v1/namespaces/default/"));
  EXPECT_THAT(ErrorAfter(Http(200, R"({"kind":"Scale","spec":{)")),
              Fails(Code::kDataLoss, "not a whole JSON object"));
}

TEST(KubernetesReplies, AnEndlessReplyIsCutOff) {
  EXPECT_THAT(ErrorAfter({.bytes = "HTTP/1.1 200 OK\r\n\r\n", .endless = std::string(8192, ' ')}),
              Fails(Code::kResourceExhausted, "larger than 2 MiB"));
  // Newer releases of libcurl have a lower limit of their own for headers.
  EXPECT_FALSE(ErrorAfter({.bytes = "HTTP/1.1 200 OK\r\n",
                           .endless = "X-Filler: " + std::string(8192, 'x') + "\r\n"})
                   .ok());
}

TEST(KubernetesReplies, SilenceEndsAtTheDeadline) {
  const StubServer server([](const std::string&) { return StubReply{}; });
  Connection connection = server.connection();
  connection.timeout = 100ms;
  EXPECT_EQ(Look(*Open(connection)).status().code(), Code::kDeadlineExceeded);
}

TEST(KubernetesReplies, WhatIsNoScaleIsNeverReadAsZero) {
  for (const char* replicas : {"-1", "2147483648", "1.5", "\"3\"", "[]"}) {
    EXPECT_THAT(ErrorAfter(Scale(replicas)), Fails(Code::kDataLoss, "not a valid Scale"));
  }
  for (const char* body : {"", "{}", "[]", "<html>Please log in</html>", "\xFF",
                           R"({"kind":"Scale","metadata":3,"spec":{}})",
                           R"({"kind":"Scale","metadata":{"resourceVersion":"1"},"spec":3})",
                           R"({"kind":"Status","metadata":{"resourceVersion":"1"}})"}) {
    EXPECT_EQ(ErrorAfter(Http(200, body)).code(), Code::kDataLoss) << body;
  }
  EXPECT_THAT(ErrorAfter(Scale(std::string(50'000, '[') + std::string(50'000, ']'))),
              Fails(Code::kDataLoss, "at most 64 levels"));
}

TEST(KubernetesReplies, TheHttpCodeDecidesTheStatus) {
  const std::string body = R"({"kind":"Status","message":"the cause","code":409})";
  EXPECT_THAT(ErrorAfter(Http(400, body)), Fails(Code::kInvalidArgument, "HTTP 400: the cause"));
  EXPECT_THAT(ErrorAfter(Http(415, body)), Fails(Code::kInvalidArgument, "HTTP 415: the cause"));
  EXPECT_THAT(ErrorAfter(Http(504, body)), Fails(Code::kUnavailable, "HTTP 504: the cause"));
}

TEST(KubernetesReplies, ARedirectIsNotFollowed) {
  EXPECT_THAT(ErrorAfter(Http(302, "", "Location: /elsewhere\r\n")),
              Fails(Code::kUnknown, "HTTP 302"));
}

TEST(KubernetesReplies, RetryAfterIsObeyed) {
  for (const int code : {429, 503}) {
    std::vector<Time> times;
    const StubServer server([&](const std::string&) {
      times.push_back(Clock::now());
      return times.size() == 1 ? Http(code, "Too many requests\n", "Retry-After: 1\r\n")
                               : Scale("2");
    });
    const auto pool = Open(server.connection());
    EXPECT_THAT(Look(*pool).status(),
                Fails(code == 429 ? Code::kResourceExhausted : Code::kUnavailable,
                      fmt::format("HTTP {}: Too many requests", code)));
    ASSERT_TRUE(Eventually([&] { return Look(*pool).ok(); }));
    ASSERT_GE(server.requests().size(), 2);
    EXPECT_GE(times[1] - times[0], 1s);
  }
}

TEST(KubernetesReplies, ALongRetryAfterIsNotSleptThrough) {
  const StubServer server(
      [](const std::string&) { return Http(429, "", "Retry-After: 99999999999\r\n"); });
  const auto pool = Open(server.connection());
  EXPECT_THAT(Look(*pool).status(), Fails(Code::kResourceExhausted, "HTTP 429"));
  EXPECT_THAT(pool->Resize(3, "7"), Fails(Code::kResourceExhausted, "asked for a pause"));
  EXPECT_EQ(server.requests().size(), 1);
}

TEST(KubernetesReplies, AnErrorPageIsShortPrintableAndFreeOfTheToken) {
  const StubServer server(
      [](const std::string& request) { return Http(502, request + std::string(9000, 'x')); });
  Connection connection = server.connection();
  connection.token = "very-secret";
  const std::string message = Look(*Open(connection)).status().ToString();
  EXPECT_THAT(server.requests().at(0), HasSubstr("Authorization: Bearer very-secret\r\n"));
  EXPECT_THAT(message, HasSubstr("Bearer [token]\\x0d\\x0a"));
  EXPECT_THAT(message, Not(HasSubstr("very-secret")));
  EXPECT_LT(message.size(), 700);
}

TEST(KubernetesReplies, ATokenReplacedDuringARequestIsTriedAtOnce) {
  const TempFolder folder;
  const StubServer server([&](const std::string& request) {
    folder.Write("token", "second\n");
    return request.find("Bearer second\r\n") == std::string::npos ? Http(401, "") : Scale("2");
  });
  Connection connection = server.connection();
  connection.token_file = folder.Write("token", "first\n");
  EXPECT_EQ(Must(Look(*Open(connection))).requested_instances, 2);
}

TEST(KubernetesReplies, RoundsShareAConnectionAndReadAnUnchangedWorkloadOnce) {
  const StubServer server([](const std::string&) { return Scale("2"); });
  const auto pool = Open(server.connection());
  for (int round = 0; round < 10; ++round) EXPECT_TRUE(Look(*pool).ok());
  EXPECT_TRUE(pool->Resize(3, "7").ok());
  EXPECT_TRUE(Look(*pool).ok());
  EXPECT_EQ(server.connections(), 1);
  EXPECT_EQ(server.requests().size(), 13);
  EXPECT_THAT(server.requests().back(), Not(HasSubstr("replicas")));
}

TEST(KubernetesReplies, AZeroWhoseReplyWasLostIsStillOurs) {
  std::atomic<bool> written = false;
  const StubServer server([&](const std::string& request) {
    if (!request.starts_with("PATCH")) return written ? Scale("0", 8) : Scale("2", 7);
    written = true;
    return StubReply{.hang_up = true};
  });
  const auto pool = Open(server.connection());
  EXPECT_FALSE(pool->Resize(0, Must(Look(*pool)).version).ok());
  const Snapshot after = Must(Look(*pool));
  EXPECT_EQ(after.requested_instances, 0);
  EXPECT_FALSE(after.unsettled);
}

// libcurl repeats a request when a reused connection dies, and the repeat finds a new version.
TEST(KubernetesReplies, AZeroThatConflictsWithItsOwnRepeatIsStillOurs) {
  std::atomic<bool> written = false;
  const StubServer server([&](const std::string& request) {
    if (!request.starts_with("PATCH")) return written ? Scale("0", 8) : Scale("2", 7);
    return written.exchange(true) ? Http(409, "") : StubReply{.hang_up = true};
  });
  const auto pool = Open(server.connection());
  EXPECT_FALSE(pool->Resize(0, Must(Look(*pool)).version).ok());
  EXPECT_FALSE(Must(Look(*pool)).unsettled);
}

TEST(KubernetesReplies, APauseThatCannotBeReadForNowIsNotLifted) {
  std::atomic<int> code = 200;
  int version = 0;
  const StubServer server([&](const std::string& request) {
    if (request.find("/scale") != std::string::npos) return Scale("2", ++version);
    return Http(code,
                R"({"metadata":{"resourceVersion":"1","annotations":{"bellows/paused":""}}})");
  });
  const auto pool = Open(server.connection());
  EXPECT_EQ(Must(Look(*pool)).paused, Paused::kFully);
  code = 403;
  EXPECT_EQ(Must(Look(*pool)).paused, Paused::kFully);
  code = 500;
  EXPECT_EQ(Look(*pool).status().code(), Code::kInternal);
}

TEST(KubernetesReplies, LosingTheRaceToCreateALeaseDelaysNoLaterTakeOver) {
  int requests = 0;
  std::string lease = R"({"metadata":{"resourceVersion":"1"},"spec":{"leaseDurationSeconds":1}})";
  const StubServer server([&](const std::string& request) {
    if (++requests <= 2) return Http(requests == 1 ? 404 : 422, "");
    if (request.starts_with("PUT")) lease = request.substr(request.find("\r\n\r\n"));
    return Http(200, lease);
  });
  const auto election = Must(Election::Join(
      server.connection(),
      {.lease_name = "web", .lease_duration = 2h, .renew_deadline = 1h, .retry_period = 50ms}));
  EXPECT_TRUE(Eventually([&] {
    EXPECT_EQ(election->status(), absl::OkStatus());
    return election->term().has_value();
  }));
}

TEST(KubernetesReplies, ALeaderWhoseRenewalsHangCannotWrite) {
  std::atomic<bool> hanging = false;
  std::string lease = R"({"metadata":{"resourceVersion":"1"},"spec":{"leaseDurationSeconds":1}})";
  const StubServer server([&](const std::string& request) {
    if (request.find("/leases/") == std::string::npos) return Scale("2");
    if (request.starts_with("PUT")) lease = request.substr(request.find("\r\n\r\n"));
    return hanging ? StubReply{} : Http(200, lease);
  });
  const auto election = Must(Election::Join(
      server.connection(), {.lease_name = "web", .renew_deadline = 1s, .retry_period = 50ms}));
  const auto pool = Must(OpenWorkload(server.connection(), {.name = "web", .election = election}));
  ASSERT_TRUE(Eventually([&] { return !Look(*pool).value_or(Snapshot{.standby = true}).standby; }));

  hanging = true;
  ASSERT_TRUE(Eventually([&] { return !election->term() && !election->status().ok(); }));
  EXPECT_THAT(pool->Resize(3, "7"), Fails(Code::kAborted, "has not led"));

  // Nor on the strength of a later term, whose start the planner has yet to hear of.
  hanging = false;
  ASSERT_TRUE(Eventually([&] { return election->term().has_value(); }));
  EXPECT_THAT(pool->Resize(3, "7"), Fails(Code::kAborted, "has not led"));
  absl::StatusOr<Snapshot> next;
  ASSERT_TRUE(Eventually([&] { return (next = Look(*pool)).ok(); }));
  EXPECT_TRUE(next->standby);
  EXPECT_THAT(server.requests(), testing::Each(Not(testing::StartsWith("PATCH"))));
}

}  // namespace bellows::kubernetes_replies_test
