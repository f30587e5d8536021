// A reader against a real Prometheus, whose samples are written beforehand with times of their own.

#include <fmt/core.h>

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "bellows/adapters/promql.h"
#include "kubernetes/support.h"
#include "support/process.h"

namespace bellows::promql_live_test {

using namespace std::chrono_literals;
using namespace kubernetes_support;
using namespace promql;
using Code = absl::StatusCode;

class RealPrometheus : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    folder = std::make_unique<TempFolder>();
    const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
    std::string samples;
    const auto add = [&](const std::string& series, int value, std::chrono::seconds age) {
      samples += fmt::format("{} {} {}\n", series, value, (now - age).time_since_epoch().count());
    };
    add("fresh", 1, 0s);
    add(R"(busy{pod="a"})", 2, 10s);
    add(R"(busy{pod="b"})", 3, 40s);
    add(R"(busy{pod="gone"})", 9, 100s);
    add(R"(idle{pod="a"})", 1, 0s);
    add(R"(ended{pod="a"})", 4, 600s);
    add(R"(queue{name="a.\"b\\ é\n} or fresh #"})", 7, 0s);
    add(R"(queue{name="aX\"b\\ é\n} or fresh #"})", 100, 0s);
    const std::string data = folder->path() + "/data";
    const std::string log = folder->path() + "/log";
    ASSERT_EQ(support::Process({"promtool", "tsdb", "create-blocks-from", "openmetrics",
                                folder->Write("samples", samples + "# EOF\n"), data},
                               log)
                  .Wait(),
              0)
        << ReadFile(log);
    process = std::make_unique<support::Process>(
        std::vector<std::string>{"prometheus", "--config.file=" + folder->Write("config", ""),
                                 "--storage.tsdb.path=" + data, "--web.route-prefix=/prefix",
                                 "--web.listen-address=127.0.0.1:0"},
        log);
    ASSERT_TRUE(Eventually([&] { return ReadFile(log).find("is ready") != std::string::npos; }))
        << ReadFile(log);
    const std::string text = ReadFile(log);
    const std::size_t port = text.find("127.0.0.1:", text.find("\"Listening on\"")) + 10;
    url = fmt::format("http://127.0.0.1:{}/prefix/", std::stoi(text.substr(port)));
  }

  static void TearDownTestSuite() {
    process.reset();
    folder.reset();
  }

  // Also asks for `fresh`, so that ages can be told from it however slowly the test runs.
  Answer Ask(const Query& query) {
    const Server server = Must(Server::Open({.server = url, .timeout = 1min}));
    pool_ = {.requested_instances = 2, .instances = {{.id = "a"}, {.id = "b"}}};
    const std::vector<Answer> answers =
        Must(Reader::Create(server, {.signals = {{"asked", query}, {"fresh", {"fresh"}}},
                                     .variables = {{"name", "a.\"b\\ é\n} or fresh #"}},
                                     .max_signal_age = 1h}))
            .Read(pool_);
    EXPECT_EQ(answers.at(1).status, absl::OkStatus());
    since_written_ = answers.at(1).age;
    return answers.at(0);
  }

  Seconds AgeOf(const Query& query) {
    const Answer answer = Ask(query);
    EXPECT_EQ(answer.status, absl::OkStatus()) << query.text;
    return answer.age - since_written_;
  }

  static inline std::unique_ptr<TempFolder> folder;
  static inline std::unique_ptr<support::Process> process;
  static inline std::string url;
  Snapshot pool_;
  Duration since_written_{};
};

TEST_F(RealPrometheus, AnAgeIsThatOfTheSamplesNotOfTheQuery) {
  EXPECT_EQ(AgeOf({"sum(busy) * 1"}), 100s);
  EXPECT_EQ(AgeOf({R"(fresh + on () busy{pod="b"})"}), 40s);
  EXPECT_EQ(AgeOf({"sum(max_over_time(busy[10m]))"}), 10s);
  EXPECT_EQ(AgeOf({"sum(last_over_time(ended[1h]))"}), 600s);
  EXPECT_EQ(AgeOf({"max_over_time(sum(ended)[1h:1m])"}), 600s);
  EXPECT_EQ(AgeOf({"fresh + on () (ended offset 9m or on () vector(0))"}), 0s);
  EXPECT_EQ(Ask({"sum(absent_metric) or vector(0)"}).age, 0s);
}

TEST_F(RealPrometheus, EachInstanceHasItsOwnAgeAndPodsThatAreGoneHaveNoSay) {
  for (const char* text : {"sum by (pod) (busy)", "max_over_time(busy[10m])"}) {
    EXPECT_EQ(AgeOf({text, Scope::kInstance}), 40s);
    const Signal& signal = pool_.instances[0].signals.at(0);
    EXPECT_EQ(signal.value, 2);
    EXPECT_EQ(signal.age - since_written_, 10s);
  }
}

TEST_F(RealPrometheus, AQueryWhoseAgeCannotBeAskedForSpoilsNoOther) {
  EXPECT_THAT(Ask({R"(sum({__name__=~"busy|idle"}))"}).status,
              Fails(Code::kInvalidArgument, "its age is unknown"));
}

TEST_F(RealPrometheus, ACounterIsAsOldAsItsOldestSeries) {
  const Server server = Must(Server::Open({.server = url, .timeout = 1min}));
  for (const auto& [text, series] :
       {std::pair("busy # jobs", 3), {"busy / 1000", 3}, {"sum(busy) + sum(idle)", 1}}) {
    const std::vector<Answer> answers =
        Must(Reader::Create(server, {.queued = {"fresh"}, .totals = {text}, .max_signal_age = 1h}))
            .Read(pool_);
    EXPECT_EQ(answers.at(1).status, absl::OkStatus()) << text;
    EXPECT_EQ(answers.at(1).series, series) << text;
    EXPECT_EQ(answers.at(1).age - answers.at(0).age, 100s) << text;
  }
}

TEST_F(RealPrometheus, AVariableMatchesOnlyItself) {
  for (const char* text : {R"(queue{name="$name"})", R"(queue{name=~"$name"})",
                           "queue{name=~'${name}'}", "queue{name=~`$name`}"}) {
    const Answer answer = Ask({text});
    EXPECT_EQ(answer.status, absl::OkStatus()) << text;
    EXPECT_EQ(answer.value, 7) << text;
  }
}

TEST_F(RealPrometheus, EachKindOfAnswerIsANumberOrACause) {
  EXPECT_EQ(Ask({"scalar(fresh) + 1e21"}).value, 1e21);
  EXPECT_THAT(Ask({"sum(absent_metric)"}).status, Fails(Code::kNotFound, "no series"));
  EXPECT_THAT(Ask({"0 / 0"}).status, Fails(Code::kOutOfRange, "NaN"));
  EXPECT_THAT(Ask({"fresh / 0"}).status, Fails(Code::kOutOfRange, "inf"));
  EXPECT_THAT(Ask({"busy"}).status, Fails(Code::kInvalidArgument, "3 series"));
  EXPECT_THAT(Ask({"busy[5m]"}).status, Fails(Code::kInvalidArgument, "a range"));
  EXPECT_THAT(Ask({"'5'"}).status, Fails(Code::kInvalidArgument, "text"));
  EXPECT_THAT(Ask({"summ(busy)"}).status, Fails(Code::kInvalidArgument, "unknown function"));
  EXPECT_THAT(Ask({"sum(busy)", Scope::kInstance}).status,
              Fails(Code::kInvalidArgument, "sum by (pod)"));
}

}  // namespace bellows::promql_live_test
