// A reader against a stub, for answers that change from round to round or that a real server cannot
// be made to give.

#include <fmt/core.h>

#include <map>
#include <mutex>
#include <regex>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "bellows/adapters/promql.h"
#include "kubernetes/stub_server.h"
#include "kubernetes/support.h"

namespace bellows::promql_reader_test {

using namespace std::chrono_literals;
using namespace kubernetes_support;
using namespace promql;
using Code = absl::StatusCode;
using testing::HasSubstr;

struct PodValue {
  std::string pod{};
  std::string value{};
  // The value is the time of a sample, for the probe with this index.
  std::string probe{};
};

StubReply VectorAt(double instant, const std::vector<PodValue>& values,
                   const std::string& more = "") {
  std::vector<std::string> series;
  series.reserve(values.size());
  for (const auto& [pod, value, probe] : values) {
    series.push_back(fmt::format(R"({{"metric":{{"pod":"{}"{}}},"value":[{},"{}"]}})", pod,
                                 probe.empty() ? "" : R"(,"bellows_probe":")" + probe + '"',
                                 instant, value));
  }
  return Http(
      200, fmt::format(R"({{"status":"success","data":{{"resultType":"vector","result":[{}]}}{}}})",
                       absl::StrJoin(series, ","), more));
}

StubReply Vector(const std::vector<PodValue>& values, const std::string& more = "") {
  return VectorAt(1000.5, values, more);
}

class PromqlReader : public testing::Test {
 protected:
  void Open(const Queries& queries, Connection connection = {}) {
    connection.server = stub_.connection().server;
    connection.timeout = stub_.connection().timeout;
    reader_ = Must(Reader::Create(Must(Server::Open(connection)), queries));
  }

  void Give(const std::string& query, StubReply reply) {
    const std::lock_guard lock(mutex_);
    replies_[query] = std::move(reply);
  }

  // Returns the first problem.
  absl::Status Read(Snapshot snapshot = {.requested_instances = 2}) {
    pool_ = std::move(snapshot);
    absl::Status first;
    for (const Answer& answer : reader_->Read(pool_)) first.Update(answer.status);
    EXPECT_EQ(first.ok(), pool_.paused == Paused::kNo);
    return first;
  }

  const Load& load() const { return pool_.load.value(); }

  Snapshot pool_;
  std::mutex mutex_;
  std::map<std::string, StubReply> replies_;
  StubServer stub_{[this](const std::string& request) {
    // A query goes by its first word, which is label_replace for the ages. Their second
    // request goes by count_over_time.
    std::smatch word;
    std::regex_search(request, word, std::regex("query=(?:%28)?([a-z_]+)"));
    const std::lock_guard lock(mutex_);
    const bool is_second = request.find("count_over_time") != std::string::npos;
    const auto found = replies_.find(is_second ? "count_over_time" : word.str(1));
    return found == replies_.end() ? Vector({}) : found->second;
  }};
  absl::StatusOr<Reader> reader_;
};

TEST_F(PromqlReader, NoBadAnswerIsReadAsALoad) {
  Open({.queued = {"q"}});
  const std::vector<std::tuple<StubReply, Code, std::string>> cases = {
      {Vector({}), Code::kNotFound, "no series"},
      {Vector({{"a", "NaN"}}), Code::kOutOfRange, "NaN"},
      {Vector({{"a", "+Inf"}}), Code::kOutOfRange, "inf"},
      {Vector({{"a", "-1"}}), Code::kOutOfRange, "at least 0"},
      {Vector({{"a", "1"}, {"b", "1"}}), Code::kInvalidArgument,
       "2 series, which differ in \"pod\""},
      {Vector({{"a", "1"}}, R"(,"warnings":["store down"])"), Code::kDataLoss, "store down"},
      {Vector({{"a", "1"}}, R"(,"isPartial":true)"), Code::kDataLoss, "partial"},
      {Vector({{"a", "1,5"}}), Code::kDataLoss, "not Prometheus's JSON"},
      {Http(200,
            R"({"status":"success","data":{"resultType":"vector","result":[{"histogram":[]}]}})"),
       Code::kInvalidArgument, "histogram"},
      {Http(200, "<html>Sign in</html>"), Code::kDataLoss, "not Prometheus's JSON"},
      {Http(200, std::string(100'000, '[')), Code::kDataLoss, "64 levels"},
      {Http(200, std::string(3 << 20, ' ')), Code::kResourceExhausted, "2 MiB"},
      {Http(302, "", "Location: /login\r\n"), Code::kUnknown, "HTTP 302"},
      {Http(404, "404 page not found"), Code::kNotFound, "/api/v1/query: HTTP 404"},
      {Http(503, "Service Unavailable"), Code::kUnavailable, "HTTP 503"}};
  for (const auto& [reply, code, cause] : cases) {
    Give("q", reply);
    EXPECT_THAT(Read(), Fails(code, cause));
    EXPECT_FALSE(pool_.load) << cause;
  }
  Give("q", Vector({{"a", "2.1"}}, R"(,"warnings":["PromQL info: might not be a counter"])"));
  EXPECT_EQ(Read(), absl::OkStatus());
  EXPECT_EQ(load().queued, 3);
  EXPECT_TRUE(load().queue_only);
}

TEST_F(PromqlReader, AnOutageCostsOneRequestAndABadQueryOnlyItself) {
  Open({.queued = {"q"}, .signals = {{"lag", {"s"}}}});
  Give("s", Vector({{"a", "-4"}}));
  Give("q", Http(503, ""));
  EXPECT_EQ(Read().code(), Code::kUnavailable);
  EXPECT_EQ(stub_.requests().size(), 1U);
  Give("q", Http(400, R"({"status":"error","error":"parse error"})"));
  EXPECT_THAT(Read(), Fails(Code::kInvalidArgument, "parse error"));
  ASSERT_EQ(pool_.signals.size(), 1U);
  EXPECT_EQ(pool_.signals[0].value, -4);
  // The ages are asked for at the instant of the answer.
  EXPECT_THAT(stub_.requests().back(), HasSubstr("&time=1000.500"));
}

TEST_F(PromqlReader, APodWithoutASampleStopsShrinkingButNotGrowth) {
  Open({.busy_slots = {"b", Scope::kInstance}});
  const Snapshot pods = {.requested_instances = 3,
                         .instances = {{.id = "a"},
                                       {.id = "b"},
                                       {.id = "new", .state = InstanceState::kBooting},
                                       {.id = "old", .state = InstanceState::kDraining}}};
  Give("b", Vector({{"a", "2"}, {"b", "0"}, {"old", "1"}, {"stranger", "NaN"}}));
  EXPECT_EQ(Read(pods), absl::OkStatus());
  EXPECT_EQ(load().busy_slots, 3);
  EXPECT_EQ(pool_.instances[0].busy_slots, 2);

  Give("b", Vector({{"a", "2"}}));
  EXPECT_THAT(Read(pods), Fails(Code::kDataLoss, "pod=\"b\""));
  EXPECT_EQ(load().busy_slots, 2);
  EXPECT_EQ(pool_.paused, Paused::kShrinking);

  Give("b", Vector({{"old", "1"}, {"stranger", "1"}}));
  EXPECT_THAT(Read(pods), Fails(Code::kNotFound, "no series for a ready instance"));
  EXPECT_FALSE(pool_.load);
  Give("b", Vector({{"a", "1"}, {"a", "1"}, {"b", "1"}}));
  EXPECT_THAT(Read(pods), Fails(Code::kInvalidArgument, "several series for pod=\"a\""));
  EXPECT_THAT(Read({.requested_instances = 1, .paused = Paused::kGrowing}),
              Fails(Code::kFailedPrecondition, "lists none"));
  EXPECT_EQ(pool_.paused, Paused::kFully);
}

TEST_F(PromqlReader, APoolAtZeroNeedsOnlyItsQueue) {
  for (const Scope scope : {Scope::kPool, Scope::kInstance}) {
    Open({.queued = {"q"}, .busy_slots = {"b", scope}, .oldest_wait = "w", .totals = {"t"}});
    Give("q", Vector({{"broker", "0"}}));
    EXPECT_EQ(Read({}), absl::OkStatus());
    Give("q", Vector({{"broker", "5"}}));
    EXPECT_EQ(Read({.requested_instances = 1, .ready_instances = 0}).code(), Code::kNotFound);
    EXPECT_EQ(load().queued, 5);
    EXPECT_EQ(load().oldest_wait, std::nullopt);
    EXPECT_FALSE(Read({.requested_instances = 1}).ok());
    EXPECT_FALSE(pool_.load);
  }
}

TEST_F(PromqlReader, PodsThatAreAllUnreadyAreNotTakenToBeIdle) {
  for (const Scope scope : {Scope::kPool, Scope::kInstance}) {
    Open({.queued = {"q"}, .busy_slots = {"b", scope}});
    Give("q", Vector({{"broker", "5"}}));
    EXPECT_THAT(Read({.requested_instances = 1,
                      .instances = {{.id = "a", .state = InstanceState::kUnready}}}),
                Fails(Code::kNotFound, "no instance is ready"));
    EXPECT_EQ(load().queued, 5);
  }
}

TEST_F(PromqlReader, AnOldSampleStopsShrinkingButBlindsNoOther) {
  Open({.busy_slots = {"b", Scope::kInstance}});
  Snapshot pods = {.requested_instances = 2, .instances = {{.id = "a"}, {.id = "b"}}};
  Give("b", Vector({{"a", "2"}, {"b", "3"}}));
  Give("label_replace", Vector({{"a", "990.5", "0"}, {"b", "850.5", "0"}}));
  EXPECT_THAT(Read(pods), Fails(Code::kDataLoss, "\"b\" is 2.5min old"));
  EXPECT_EQ(load().busy_slots, 2);
  EXPECT_EQ(load().age, 10s);
  pods.instances[1].state = InstanceState::kDraining;
  EXPECT_EQ(Read(pods), absl::OkStatus());
  pods.instances.erase(pods.instances.begin());
  pods.instances[0].state = InstanceState::kReady;
  EXPECT_THAT(Read(pods), Fails(Code::kDataLoss, "beyond max_signal_age"));
  EXPECT_EQ(load().age, 150s);
}

TEST_F(PromqlReader, AnOldCounterLeavesTheGaugesInUse) {
  Open({.queued = {"q"}, .totals = {"t"}});
  Give("q", Vector({{"broker", "5"}}));
  Give("t", Vector({{"a", "1"}, {"gone", "1"}, {"a", "990.5", "0"}, {"gone", "800.5", "0"}}));
  EXPECT_EQ(Read(), absl::OkStatus());
  EXPECT_EQ(load().age, 10s);
  Give("t", Vector({{"gone", "1"}, {"gone", "800.5", "0"}}));
  EXPECT_THAT(Read(), Fails(Code::kDataLoss, "beyond max_signal_age"));
  EXPECT_EQ(load().age, 0s);
  EXPECT_FALSE(load().totals);
}

TEST_F(PromqlReader, AfterAnOutageShrinkingWaitsUntilTheAnswersAreWhole) {
  const auto doubted_for = [&](const std::string& query, int failures) {
    Open({.queued = {query}});
    const auto read_at = [&](int instant) {
      for (const char* word : {"q", "rate"}) Give(word, VectorAt(instant, {{"a", "1"}}));
      return Read();
    };
    EXPECT_EQ(read_at(1000), absl::OkStatus());
    for (const char* word : {"q", "rate"}) Give(word, Http(503, ""));
    for (int i = 0; i < failures; ++i) EXPECT_FALSE(Read().ok());
    // A round comes every 10 s.
    int seconds = 0;
    while (!read_at(1010 + 10 * failures + seconds).ok() && pool_.load) seconds += 10;
    return seconds;
  };
  EXPECT_EQ(doubted_for("q", 3), 20);
  EXPECT_EQ(doubted_for("q", 30), 60);
  EXPECT_EQ(doubted_for("rate(q[30s])", 1), 0);
  EXPECT_EQ(doubted_for("rate(q[2m])", 3), 20);
  EXPECT_EQ(doubted_for("rate(q[2m])", 5), 240);
  EXPECT_EQ(doubted_for("q + max_over_time(q[2m])", 5), 40);
  EXPECT_EQ(doubted_for("rate(q[20m])", 40), 1800);
}

TEST_F(PromqlReader, SleepIsNoOutage) {
  Open({.queued = {"q"}, .signals = {{"cpu", {"rate(c[5m])"}}}});
  for (int now = 1000; now < 2000; now += 100) {
    Give("q", VectorAt(now, {{"broker", "0"}}));
    EXPECT_THAT(Read({}), Fails(Code::kNotFound, "no series"));
  }
  Give("q", VectorAt(2000, {{"broker", "0"}}));
  Give("rate", VectorAt(2000, {{"a", "1"}}));
  EXPECT_EQ(Read(), absl::OkStatus());
}

TEST_F(PromqlReader, OnlyASumWithoutADefaultFadesWhenItsSeriesEnd) {
  for (const char* word : {"rate", "max_over_time"}) Give(word, Vector({{"a", "1"}}));
  Give("count_over_time", Vector({{"", "970.5", "0"}}));
  Open({.queued = {"rate(q[2m])"}});
  EXPECT_THAT(Read(), Fails(Code::kDataLoss, "have ended"));
  for (const auto& [query, age] :
       {std::pair("max_over_time(q[2m])", 30s), {"rate(q[2m]) or vector(0)", 0s}}) {
    Open({.queued = {query}});
    EXPECT_EQ(Read(), absl::OkStatus());
    EXPECT_EQ(load().age, age);
  }
}

TEST_F(PromqlReader, CountersThatAreScrapedAtDifferentTimesRiseEvenly) {
  Open({.queued = {"q"}, .totals = {"t"}});
  std::optional<std::int64_t> offset;
  for (int now = 1000; now < 1300; now += 7) {
    // Scraped every 30 s, at 10 and 90 jobs a second.
    const int a = now - now % 30;
    const int b = now - (now + 2) % 30;
    const auto text = [](int number) { return std::to_string(number); };
    Give("q", VectorAt(now, {{"broker", "0"}}));
    Give("t",
         VectorAt(
             now,
             {{"a", text(10 * a)}, {"b", text(90 * b)}, {"a", text(a), "0"}, {"b", text(b), "0"}}));
    ASSERT_EQ(Read(), absl::OkStatus());
    const int measured = std::min(a, b);
    ASSERT_EQ(load().age, std::chrono::seconds(now - measured));
    if (now < 1060) continue;
    const std::int64_t uncounted = std::int64_t{100} * measured - load().totals.value().arrivals;
    EXPECT_EQ(uncounted, offset.value_or(uncounted)) << now;
    offset = uncounted;
  }
}

TEST_F(PromqlReader, CountersRiseThroughRestartsAndPodsThatComeAndGo) {
  Open({.queued = {"q"}, .totals = {.arrivals = "t", .busy_time = "t"}});
  Give("q", Vector({{"broker", "0"}}));
  const std::vector<std::pair<StubReply, int>> rounds = {
      {Vector({{"a", "100"}, {"b", "500"}}), 0}, {Vector({{"a", "110"}, {"b", "501"}}), 11},
      {Vector({{"a", "2"}, {"b", "503"}}), 13},  {Vector({{"a", "7"}}), 18},
      {Vector({{"a", "7"}, {"b", "900"}}), 18},  {Vector({{"a", "8"}, {"b", "901"}}), 20}};
  for (const auto& [reply, total] : rounds) {
    Give("t", reply);
    EXPECT_EQ(Read(), absl::OkStatus());
    EXPECT_EQ(load().totals.value().arrivals, total);
    EXPECT_EQ(load().totals.value().busy_time, Seconds(total));
  }
  Give("t", Vector({}));
  EXPECT_EQ(Read().code(), Code::kNotFound);
  EXPECT_FALSE(load().totals);
}

TEST_F(PromqlReader, AGaugeIsNotTakenForACounter) {
  Open({.queued = {"q"}, .totals = {.arrivals = "t"}});
  Give("q", Vector({{"broker", "0"}}));
  absl::Status last;
  for (const char* value : {"5", "3", "6", "2", "7", "4"}) {
    Give("t", Vector({{"a", value}}));
    last = Read();
  }
  EXPECT_THAT(last, Fails(Code::kInvalidArgument, "keeps falling"));
  EXPECT_FALSE(load().totals);
}

TEST_F(PromqlReader, FollowsItsTokenAndNeverShowsIt) {
  const TempFolder folder;
  Open({.queued = {"q"}}, {.token_file = folder.Write("token", "first\n")});
  folder.Write("token", "second");
  Give("q", Http(401, "refused: Bearer second"));
  EXPECT_THAT(Read(), Fails(Code::kUnauthenticated, "Bearer [token]"));
  folder.Write("token", "");
  EXPECT_FALSE(Read().ok());
  EXPECT_THAT(stub_.requests(), testing::Each(HasSubstr("Authorization: Bearer second\r\n")));
}

TEST(PromqlOptions, NameWhatIsWrong) {
  const auto refused = [](const std::string& cause) {
    return Fails(Code::kInvalidArgument, cause);
  };
  EXPECT_THAT(Server::Open({.server = "prometheus:9090"}).status(), refused("http[s]://HOST"));
  EXPECT_THAT(Server::Open({.server = "http://me:secret@127.0.0.1"}).status().ToString(),
              testing::AllOf(HasSubstr("a URL with '@'"), testing::Not(HasSubstr("secret"))));
  EXPECT_THAT(Server::Open({.server = "http://prometheus.invalid", .token = "t"}).status(),
              refused("since a token is sent"));
  EXPECT_THAT(Server::Open({.server = "https://127.0.0.1", .ca_file = "/absent"}).status(),
              Fails(Code::kFailedPrecondition, "CA file"));
  const Server server = Must(Server::Open({.server = "http://127.0.0.1"}));
  EXPECT_THAT(Reader::Create(server, {.queued = {"sum(x"}}).status(),
              refused("queued is \"sum(x\""));
  EXPECT_THAT(Reader::Create(server, {.totals = {"x"}}).status(), refused("with queued or busy"));
  EXPECT_THAT(Reader::Create(server, {.queued = {"q"}, .totals = {"sum(rate(x[1m]))"}}).status(),
              refused("a bare counter"));
  EXPECT_THAT(Reader::Create(server, {.instance_label = "a) or (b"}).status(), refused("label"));
}

}  // namespace bellows::promql_reader_test
