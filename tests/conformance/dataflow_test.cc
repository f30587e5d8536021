#include <cmath>

#include "bellows/dataflow/scaler.h"
#include "conformance/vectors.h"

namespace bellows::conformance::dataflow_test {

double Number(const Json& value) {
  return value.is_string() ? std::stod(value.get<std::string>()) : value.get<double>();
}

Duration Secs(const Json& value) { return std::chrono::seconds(value.get<int>()); }

void ExpectRate(double actual, const Json& expected, double tolerance, const char* what) {
  const double rate = Number(expected);
  const bool same = std::isnan(rate) ? std::isnan(actual)
                                     : actual == rate || std::abs(actual - rate) <= tolerance;
  EXPECT_TRUE(same) << what << " is " << actual << ", not " << expected;
}

DataflowOptions OptionsOf(const Json& recorded) {
  const Json& config = recorded.at("config");
  DataflowOptions options;
  const auto set = [&]<typename T>(const char* key, T& field) {
    if (!config.contains(key)) return;
    if constexpr (std::is_same_v<T, Duration>) {
      field = Secs(config.at(key));
    } else if constexpr (std::is_same_v<T, std::optional<double>>) {
      field = Number(config.at(key));
    } else {
      field = config.at(key).get<T>();
    }
  };
  VertexOptions& vertex = options.vertex;
  set("utilization_target", vertex.target_utilization);
  if (config.contains("utilization_boundary")) {
    const double boundary = config.at("utilization_boundary");
    vertex.max_utilization = vertex.target_utilization + boundary;
    vertex.min_utilization = std::max(vertex.target_utilization - boundary, 0.0);
  }
  set("utilization_max", vertex.max_utilization);
  set("utilization_min", vertex.min_utilization);
  set("catch_up_s", vertex.catch_up_time);
  set("restart_s", vertex.restart_time);
  set("max_down_factor", vertex.max_shrink_share);
  set("max_up_factor", vertex.max_grow_share);
  set("vertex_min", vertex.min_parallelism);
  set("vertex_max", vertex.max_parallelism);
  set("block_ineffective", vertex.block_ineffective);
  set("effectiveness_threshold", vertex.effectiveness_threshold);
  set("scalability_min", vertex.min_scalability);
  set("backlog_threshold_s", options.rates.backlog_threshold);
  set("scale_down_interval_s", options.shrink_delay);
  if (config.value("scalability_enabled", false)) {
    vertex.scalability_changes = config.value("scalability_observations", 3);
  }
  vertex.alignment = kRecordedModes.at(config.value("alignment", "lighter_or_keep"));
  return options;
}

TEST(Conformance, DataflowVertex) {
  for (const Json& recorded : ReadCases("dataflow_vertex.jsonl")) {
    SCOPED_TRACE(recorded.at("name").dump());
    std::vector<VertexChange> history;
    for (const Json& change : recorded.value("history", Json::array())) {
      history.push_back({.from = change.at("from"),
                         .to = change.at("to"),
                         .true_rate = Number(change.at("true_rate")),
                         .expected_rate = Number(change.at("expected_rate"))});
    }
    const VertexStep step =
        ScaleVertex(OptionsOf(recorded).vertex,
                    {.current = recorded.at("current"),
                     .key_groups = recorded.at("max_parallelism"),
                     .partitions = recorded.at("partitions"),
                     .keyed = recorded.at("keyed"),
                     .rates = {.true_rate = Number(recorded.at("true_rate")),
                               .target_rate = Number(recorded.at("target_rate")),
                               .catch_up_rate = Number(recorded.at("catch_up_rate"))},
                     .backlog = recorded.at("backlog"),
                     .history = history});
    const Json& expect = recorded.at("expect");
    ExpectRate(step.capacity, expect.at("capacity"), 0, "capacity");
    ExpectRate(step.grow_threshold, expect.at("up_threshold"), 0, "grow_threshold");
    ExpectRate(step.shrink_threshold, expect.at("down_threshold"), 0, "shrink_threshold");
    ExpectRate(step.expected_rate, expect.value("expected_rate", Json("nan")), 0.001, "expected");
    EXPECT_EQ(step.parallelism, expect.at("parallelism").get<int>());
    EXPECT_EQ(step.outside, expect.at("outside").get<bool>());
    EXPECT_EQ(step.limited, expect.at("limited").get<bool>());
    EXPECT_EQ(step.ineffective, expect.at("ineffective").get<bool>());
  }
}

TEST(Conformance, DataflowDelayedScaleDown) {
  for (const Json& recorded : ReadCases("dataflow_delayed_scale_down.jsonl")) {
    const DataflowOptions options = OptionsOf(recorded);
    internal::ShrinkDelay delay;
    for (const Json& round : recorded.at("steps")) {
      SCOPED_TRACE(recorded.at("name").dump() + " at " + round.at("time_s").dump());
      const int current = round.at("current");
      const VertexStep step =
          ScaleVertex(options.vertex, {.current = current,
                                       .key_groups = recorded.at("max_parallelism"),
                                       .partitions = recorded.at("partitions"),
                                       .rates = {.true_rate = Number(round.at("true_rate")),
                                                 .target_rate = Number(round.at("target_rate"))}});
      const internal::ShrinkDelay::Wish wish =
          delay.Next(options.shrink_delay, current, step, Time(Secs(round.at("time_s"))));
      if (wish.outside) delay.Clear();
      const Json& expect = round.at("expect");
      EXPECT_EQ(step.parallelism, expect.at("undelayed").get<int>());
      EXPECT_EQ(wish.parallelism, expect.at("parallelism").get<int>());
      EXPECT_EQ(wish.outside, expect.at("applied").get<bool>());
      EXPECT_EQ(delay.since().has_value(), expect.at("pending").get<bool>());
    }
  }
}

Vertex VertexAt(const Json& recorded, std::size_t round) {
  const auto sampled = [&](const char* key) -> std::optional<double> {
    if (!recorded.contains(key)) return std::nullopt;
    return Number(recorded.at(key).at(round));
  };
  Vertex vertex{.id = recorded.at("id"),
                .inputs = recorded.at("inputs"),
                .parallelism = recorded.at("current"),
                .key_groups = recorded.at("max_parallelism"),
                .partitions = recorded.at("partitions"),
                .keyed = recorded.at("keyed"),
                .excluded = recorded.value("excluded", false),
                .sample = {.records_in = sampled("records_in"),
                           .records_out = sampled("records_out"),
                           .busy_share = sampled("busy"),
                           .input_rate = sampled("in_per_s"),
                           .lag = sampled("lag"),
                           .observed_rate = sampled("observed_rate")}};
  if (const auto millis = sampled("busy_ms_total"))
    vertex.sample.busy_time = Seconds(*millis / 1000);
  return vertex;
}

TEST(Conformance, DataflowGraph) {
  for (const Json& recorded : ReadCases("dataflow_graph.jsonl")) {
    SCOPED_TRACE(recorded.at("name").dump());
    const Json& times = recorded.at("times_s");
    DataflowOptions options = OptionsOf(recorded);
    options.warm_up = Duration::zero();
    options.window = Secs(times.back()) - Secs(times.front());
    absl::StatusOr<DataflowScaler> scaler = DataflowScaler::Create(options);
    ASSERT_TRUE(scaler.ok()) << scaler.status();
    DataflowDecision decision;
    for (std::size_t round = 0; round < times.size(); ++round) {
      std::vector<Vertex> vertices;
      for (const Json& vertex : recorded.at("vertices"))
        vertices.push_back(VertexAt(vertex, round));
      ASSERT_EQ(scaler->Next(vertices, {Time(Secs(times.at(round)))}, decision), absl::OkStatus());
    }
    EXPECT_EQ(decision.backlog, recorded.at("expect").at("backlog").get<bool>());
    ASSERT_EQ(decision.vertices.size(), recorded.at("expect").at("vertices").size());
    for (const VertexDecision& vertex : decision.vertices) {
      SCOPED_TRACE(Explain(vertex));
      const Json& expect = recorded.at("expect").at("vertices").at(vertex.id);
      ExpectRate(vertex.rates.true_rate, expect.at("true_rate"), 0.01, "true_rate");
      ExpectRate(vertex.rates.target_rate, expect.at("target_rate"), 0.01, "target_rate");
      ExpectRate(vertex.rates.catch_up_rate, expect.at("catch_up_rate"), 0.01, "catch_up_rate");
      EXPECT_EQ(vertex.target_parallelism, expect.at("parallelism").get<int>());
    }
  }
}

}  // namespace bellows::conformance::dataflow_test
