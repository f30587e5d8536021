#include "bellows/dataflow/scaler.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "support/heap.h"

namespace bellows::scaler_test {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

// A source and a sink, each of whose tasks handles 100 records a second.
struct Pipeline {
  explicit Pipeline(const DataflowOptions& options = {})
      : scaler(DataflowScaler::Create(options).value()) {}

  void Tick(Duration step = 1min) {
    const double seconds = Seconds(step).count();
    const double sink_rate = std::min(100.0 * sink().parallelism, sink_ceiling);
    const double source_rate = 100.0 * source().parallelism;
    const double rate = std::min({arrivals + lag / seconds, source_rate, sink_rate});
    lag = std::max(lag + (arrivals - rate) * seconds, 0.0);
    records += rate * seconds;
    source().sample = {.records_in = records,
                       .records_out = records,
                       .busy_share = rate / source_rate,
                       .lag = lag};
    sink().sample = {.records_in = records, .busy_share = rate / sink_rate};
    if (spoil != nullptr) spoil(*this);
    now += step;
    ASSERT_EQ(scaler.Next(vertices, {Time(now), WallTime(now)}, decision), absl::OkStatus());
    if (!decision.rescale || !obeys) return;
    ++restarts;
    records = 0;
    for (std::size_t i = 0; i < 2; ++i)
      vertices[i].parallelism = decision.vertices[i].target_parallelism;
  }
  void RunFor(Duration duration) {
    for (const Duration end = now + duration; now < end;) Tick();
  }

  Vertex& source() { return vertices[1]; }
  Vertex& sink() { return vertices[0]; }
  const VertexDecision& at_source() const { return decision.vertices.at(1); }
  const VertexDecision& at_sink() const { return decision.vertices.at(0); }

  DataflowScaler scaler;
  std::vector<Vertex> vertices = {{.id = "sink", .inputs = {"source"}, .parallelism = 10},
                                  {.id = "source", .parallelism = 10}};
  DataflowDecision decision;
  double arrivals = 600;
  double sink_ceiling = 1e9;
  void (*spoil)(Pipeline&) = nullptr;
  bool obeys = true;
  Duration now{};
  double lag = 0;
  double records = 0;
  int restarts = 0;
};

TEST(DataflowScaler, FollowsTheLoadUpAndAfterTheDelayDown) {
  Pipeline job;
  job.RunFor(1h);
  EXPECT_EQ(job.restarts, 0);
  EXPECT_EQ(Explain(job.at_sink()), "sink: hold 10: steady, gets 600/s, can take 1000/s");
  job.arrivals = 3000;
  job.RunFor(4h);
  EXPECT_EQ(job.lag, 0);
  EXPECT_GE(job.sink().parallelism, 30);
  job.arrivals = 300;
  const int restarts = job.restarts;
  job.RunFor(55min);
  EXPECT_EQ(job.restarts, restarts);
  EXPECT_EQ(job.at_sink().reason, VertexReason::kDelayed);
  job.RunFor(6h);
  EXPECT_LE(job.sink().parallelism, 8);
  EXPECT_EQ(job.lag, 0);
}

TEST(DataflowScaler, WaitsForAWholeWindowThenRepeatsItsDecisionUntilItShows) {
  Pipeline job;
  job.obeys = false;
  job.arrivals = 1200;
  job.RunFor(20min);
  EXPECT_EQ(job.at_sink().reason, VertexReason::kCollecting);
  for (int round = 0; round < 3; ++round) {
    job.Tick();
    EXPECT_TRUE(job.decision.rescale);
    EXPECT_EQ(job.at_sink().reason, VertexReason::kOverloaded);
  }
}

TEST(DataflowScaler, StartsOverAfterARestartOrAGap) {
  for (const auto event :
       {+[](Pipeline& job) { job.records = 0; },
        +[](Pipeline& job) { job.sink().parallelism = 11; },
        +[](Pipeline& job) { job.sink().id = "other"; }, +[](Pipeline& job) { job.Tick(2h); }}) {
    Pipeline job;
    job.arrivals = 100;
    job.RunFor(70min);
    event(job);
    job.Tick();
    EXPECT_EQ(job.at_sink().reason, VertexReason::kCollecting);
    job.RunFor(70min);
    EXPECT_EQ(job.restarts, 0);
    job.RunFor(15min);
    EXPECT_EQ(job.restarts, 1);
  }
}

TEST(DataflowScaler, TheOrderOfVerticesAndAClockThatStepsBackChangeNothing) {
  Pipeline job;
  job.RunFor(30min);
  std::swap(job.vertices[0], job.vertices[1]);
  ASSERT_TRUE(job.scaler.Next(job.vertices, {Time(-5h)}, job.decision).ok());
  EXPECT_EQ(Explain(job.decision.vertices[1]),
            "sink: hold 10: steady, gets 600/s, can take 1000/s");
}

TEST(DataflowScaler, ReportsGrowthThatDidNotHelpAndMayBlockMore) {
  for (const bool block : {false, true}) {
    Pipeline job({.vertex = {.block_ineffective = block}});
    job.source().excluded = true;
    job.sink_ceiling = 500;
    job.RunFor(21min);
    const int grown = job.sink().parallelism;
    ASSERT_GT(grown, 10);
    job.RunFor(21min);
    EXPECT_TRUE(job.at_sink().ineffective);
    EXPECT_EQ(job.at_sink().reason, block ? VertexReason::kIneffective : VertexReason::kOverloaded);
    EXPECT_EQ(job.sink().parallelism == grown, block);
    EXPECT_EQ(job.at_source().reason, VertexReason::kExcluded);
  }
}

TEST(DataflowScaler, ReportsASourceThatItsPartitionsLimit) {
  Pipeline job;
  job.source().partitions = 12;
  job.arrivals = 2000;
  job.RunFor(21min);
  EXPECT_THAT(Explain(job.at_source()),
              ::testing::AllOf(HasSubstr("grow 10 -> 12: overloaded"), HasSubstr("limited)")));
  job.RunFor(21min);
  EXPECT_EQ(job.at_source().reason, VertexReason::kLimited);
  EXPECT_TRUE(job.decision.backlog);
}

TEST(DataflowScaler, ASmallDriftIsNotWorthARestart) {
  Pipeline job;
  job.arrivals = 800;
  job.RunFor(1h);
  EXPECT_EQ(job.restarts, 0);
  EXPECT_EQ(job.at_sink().reason, VertexReason::kWithinBounds);
  EXPECT_EQ(job.at_sink().wanted_parallelism, 13);
}

TEST(DataflowScaler, ChangesNothingInAnExcludedPeriod) {
  // The clock starts at 08:00 in Shanghai.
  Pipeline job({.excluded_periods = {{.start = 8h, .end = 9h}}, .time_zone = "Asia/Shanghai"});
  job.arrivals = 1200;
  job.RunFor(59min);
  EXPECT_EQ(job.at_sink().reason, VertexReason::kExcludedPeriod);
  ASSERT_TRUE(job.scaler.Next(job.vertices, {Time(job.now)}, job.decision).ok());
  EXPECT_FALSE(job.decision.rescale) << "without wall time, any period may be open";
  job.Tick();
  EXPECT_EQ(job.restarts, 1);
}

TEST(DataflowScaler, MissingOrBadSamplesAreNotZero) {
  for (const auto spoil : {+[](Pipeline& job) { job.source().sample = {}; },
                           +[](Pipeline& job) { job.sink().sample.records_in = NAN; },
                           +[](Pipeline& job) { job.sink().sample.busy_share = -1; }}) {
    Pipeline job({.shrink_delay = 0s});
    job.spoil = spoil;
    job.RunFor(1h);
    EXPECT_EQ(job.restarts, 0);
    EXPECT_EQ(job.at_sink().reason, VertexReason::kMissingData);
  }
}

TEST(DataflowScaler, ObservesTheRateOfALaggingSourceWhoseBusyShareFlattersIt) {
  Pipeline job;
  job.obeys = false;
  job.arrivals = 2000;
  job.spoil = [](Pipeline& spoilt) {
    spoilt.source().sample.busy_share = 0.1;
    spoilt.source().sample.backpressured_share = 0.2;
  };
  job.RunFor(21min);
  EXPECT_EQ(job.at_source().rates.true_rate, 1250);
}

TEST(DataflowScaler, RefusesABadGraphAndCarriesOn) {
  const std::vector<std::pair<std::vector<Vertex>, const char*>> cases = {
      {{{.id = "a", .inputs = {"c"}}, {.id = "b", .inputs = {"c"}}, {.id = "c", .inputs = {"b"}}},
       "vertex \"c\" is on a cycle"},
      {{{.id = "a", .inputs = {"a"}}}, "vertex \"a\" is on a cycle"},
      {{{.id = "a", .inputs = {"x\n"}}}, R"(reads from vertex "x\x0a", which is not in the graph)"},
      {{{.id = "a"}, {.id = "a"}}, "listed twice"},
      {{{}}, "vertices[0].id is empty"},
      {{{.id = "a", .parallelism = 0}}, "parallelism is 0, but must be at least 1"},
      {{{.id = "a", .parallelism = 200}}, "key_groups is 128, but must be at least 200"},
      {{}, "number of vertices is 0"},
      {std::vector<Vertex>(kMaxVertices + 1), "from 1 to 10000"}};
  Pipeline job;
  job.RunFor(30min);
  for (const auto& [vertices, error] : cases) {
    EXPECT_THAT(job.scaler.Next(vertices, {}, job.decision).ToString(), HasSubstr(error));
    EXPECT_TRUE(job.decision.vertices.empty());
  }
  job.Tick();
  EXPECT_EQ(job.at_sink().reason, VertexReason::kSteady);
}

TEST(DataflowScaler, RefusesBadOptions) {
  EXPECT_THAT(DataflowScaler::Create(
                  {.vertex = {.target_utilization = 70}, .window = 0s, .time_zone = "Mars"})
                  .status()
                  .ToString(),
              ::testing::AllOf(HasSubstr("vertex.target_utilization is 70"),
                               HasSubstr("window is 0s"), HasSubstr("time_zone is \"Mars\"")));
}

TEST(DataflowScaler, AllocatesNothingOnceWarm) {
  Pipeline job({.shrink_delay = 10h});
  job.arrivals = 100;
  job.RunFor(1h);
  const std::int64_t before = support::Allocations();
  job.RunFor(2h);
  EXPECT_EQ(support::Allocations(), before);
}

}  // namespace bellows::scaler_test
