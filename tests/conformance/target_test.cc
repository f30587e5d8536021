#include "bellows/strategy/target.h"

#include <map>

#include "bellows/control/planner.h"
#include "bellows/model/explain.h"
#include "conformance/vectors.h"

namespace bellows::conformance::target_test {

using Phase = InstanceSample::Phase;

const std::map<std::string, MetricKind> kKinds = {
    {"utilization", MetricKind::kUtilization},
    {"average_value", MetricKind::kAverageValue},
    {"value", MetricKind::kValue},
    {"total_per_replica", MetricKind::kTotalPerInstance}};

const std::map<std::string, std::pair<Phase, InstanceState>> kStates = {
    {"ready", {Phase::kReady, InstanceState::kReady}},
    {"unready", {Phase::kUnready, InstanceState::kUnready}},
    {"pending", {Phase::kPending, InstanceState::kBooting}},
    {"starting", {Phase::kStarting, InstanceState::kBooting}},
    {"warming", {Phase::kWarming, InstanceState::kWarming}},
    {"terminating", {Phase::kTerminating, InstanceState::kDraining}},
    {"failed", {Phase::kFailed, InstanceState::kFailed}}};

const std::map<std::string, TrackingStep::Outcome> kOutcomes = {
    {"computed", TrackingStep::Outcome::kComputed},
    {"disabled", TrackingStep::Outcome::kDisabled},
    {"out_of_bounds", TrackingStep::Outcome::kOutOfBounds},
    {"metric_failure", TrackingStep::Outcome::kMetricFailure}};

std::optional<double> Units(const Json& object, const std::string& key) {
  if (!object.contains(key) || object.at(key).is_null()) return std::nullopt;
  return object.at(key).get<double>() / 1000;
}

std::optional<double> Units(const Json& instance, const std::string& map, const std::string& key) {
  return instance.contains(map) ? Units(instance.at(map), key) : std::nullopt;
}

double TargetOf(const Json& metric) {
  return Units(metric, "target_milli").value_or(metric.value("target_percent", 0) / 100.0);
}

Tolerance ToleranceOf(const Json& recorded) {
  return {.grow = Units(recorded, "tolerance_up_milli").value_or(0.1),
          .shrink = Units(recorded, "tolerance_down_milli").value_or(0.1)};
}

ScalingBehavior Unsmoothed() {
  const DirectionBehavior free = {.window = Duration::zero(), .policies = {{.value = 1 << 30}}};
  return {free, free};
}

std::optional<MetricWish> Track(const Json& recorded, const Json& metric) {
  const std::string name = metric.at("name");
  std::vector<InstanceSample> samples;
  for (const Json& instance : recorded.value("instances", Json::array())) {
    samples.push_back({kStates.at(instance.at("state")).first, Units(instance, "usage_milli", name),
                       Units(instance, "request_milli", name), instance.at("count")});
  }
  const int current = recorded.at("current_replicas");
  return TrackTarget({.kind = kKinds.at(metric.at("kind")),
                      .target = TargetOf(metric),
                      .tolerance = ToleranceOf(recorded),
                      .skewed_by_start_up = name == "cpu"},
                     {current, recorded.value("observed_replicas", current),
                      Units(metric, "value_milli"), samples});
}

TEST(Conformance, TargetTracking) {
  for (const Json& recorded : ReadCases("target_tracking.jsonl")) {
    SCOPED_TRACE(recorded.at("id").dump());
    std::vector<std::optional<int>> wishes;
    for (const Json& metric : recorded.at("metrics")) {
      const std::optional<MetricWish> tracked = Track(recorded, metric);
      wishes.push_back(tracked ? std::optional(tracked->instances) : std::nullopt);
    }
    TrackingState state;
    const TrackingStep step =
        DecideTracking({recorded.at("min_replicas"), recorded.at("max_replicas"), Unsmoothed()},
                       state, recorded.at("current_replicas"), wishes, Time());
    EXPECT_EQ(step.instances, recorded.at("expected_replicas").get<int>());
    EXPECT_EQ(step.outcome, kOutcomes.at(recorded.at("outcome")));
  }
}

Planner PlannerFor(const Json& recorded, TargetOptions options) {
  return Planner::Create({.min_instances = recorded.at("min_replicas"),
                          .max_instances = recorded.at("max_replicas")},
                         Target(std::move(options)))
      .value();
}

Snapshot SnapshotOf(const Json& recorded) {
  Snapshot snapshot = {.requested_instances = recorded.at("current_replicas")};
  snapshot.observed_instances = recorded.value("observed_replicas", snapshot.requested_instances);
  for (const Json& metric : recorded.at("metrics")) {
    const std::optional<double> value = Units(metric, "value_milli");
    if (value) snapshot.signals.push_back({metric.at("name"), *value});
  }
  for (const Json& alike : recorded.value("instances", Json::array())) {
    Instance instance = {.state = kStates.at(alike.at("state")).second};
    for (const std::string name : {"cpu", "memory"}) {
      const std::optional<double> usage = Units(alike, "usage_milli", name);
      const std::optional<double> request = Units(alike, "request_milli", name);
      if (usage && alike.at("state") != "pending") instance.signals.push_back({name, *usage});
      if (request) instance.signals.push_back({name + "_request", *request});
    }
    for (int i = 0; i < alike.at("count"); ++i) {
      instance.id = std::to_string(snapshot.instances.size());
      snapshot.instances.push_back(instance);
    }
  }
  return snapshot;
}

// The departures that docs/strategies.md lists.
bool Departs(const Json& recorded) {
  if (recorded.at("outcome") == "disabled") return true;
  const Json instances = recorded.value("instances", Json::array());
  for (const Json& metric : recorded.at("metrics")) {
    const std::optional<MetricWish> tracked = Track(recorded, metric);
    if (metric.at("kind") == "total_per_replica") continue;
    const int current = recorded.at("current_replicas");
    // It shrinks a pool that is above its target, or grows one that is below.
    if (tracked && current > 0 &&
        (tracked->ratio > 1 ? tracked->instances < current : tracked->instances > current)) {
      return true;
    }
    if (metric.at("kind") == "value" && instances.empty() && !tracked &&
        Units(metric, "value_milli")) {
      return true;
    }
    for (const Json& instance : instances) {
      if (instance.at("state") == "starting" && metric.at("kind") != "value" &&
          !Units(instance, "usage_milli", metric.at("name"))) {
        return true;
      }
    }
  }
  return false;
}

TEST(Conformance, TargetTrackingThroughThePlanner) {
  const std::vector<Json> cases = ReadCases("target_tracking.jsonl");
  std::size_t compared = 0;
  for (const Json& recorded : cases) {
    if (Departs(recorded)) continue;
    ++compared;
    TargetOptions options = {.tolerance = ToleranceOf(recorded), .behavior = Unsmoothed()};
    for (const Json& metric : recorded.at("metrics")) {
      const std::string name = metric.at("name");
      options.metrics.push_back({.signal = name,
                                 .kind = kKinds.at(metric.at("kind")),
                                 .target = TargetOf(metric),
                                 .request_signal = name + "_request"});
    }
    Plan plan;
    ASSERT_TRUE(PlannerFor(recorded, options).Next(SnapshotOf(recorded), {}, plan).ok());
    EXPECT_EQ(plan.decision.target_instances, recorded.at("expected_replicas").get<int>())
        << recorded.at("id") << ": " << plan.decision;
  }
  EXPECT_GT(compared, cases.size() * 3 / 4);
}

DirectionBehavior DirectionOf(const Json& block) {
  const std::map<std::string, PolicyChoice> choices = {{"max", PolicyChoice::kMostChange},
                                                       {"min", PolicyChoice::kLeastChange},
                                                       {"disabled", PolicyChoice::kDisabled}};
  DirectionBehavior direction = {.select = choices.at(block.value("select", "max"))};
  if (block.contains("window_ms")) direction.window = Millis(block.at("window_ms"));
  for (const Json& policy : block.value("policies", Json::array())) {
    const bool percent = policy.at("type") == "percent";
    direction.policies.push_back(
        {percent ? RatePolicy::Unit::kPercent : RatePolicy::Unit::kInstances, policy.at("value"),
         Millis(policy.at("period_ms"))});
  }
  return direction;
}

std::optional<ScalingBehavior> BehaviorOf(const Json& recorded) {
  const Json& block = recorded.at("behavior");
  if (block.is_null()) return std::nullopt;
  return ScalingBehavior{DirectionOf(block.value("scale_up", Json::object())),
                         DirectionOf(block.value("scale_down", Json::object()))};
}

TEST(Conformance, TargetTrackingBehavior) {
  for (const Json& recorded : ReadCases("target_tracking_behavior.jsonl")) {
    const TrackingOptions options = {recorded.at("min_replicas"), recorded.at("max_replicas"),
                                     BehaviorOf(recorded)};
    TrackingState state;
    for (const Json& step : recorded.at("steps")) {
      const int current = step.at("current_replicas");
      const Time now = TimeAt(step.at("now_ms"));
      const std::optional<MetricWish> tracked =
          TrackTarget({.kind = MetricKind::kTotalPerInstance, .target = TargetOf(recorded)},
                      {current, current, Units(step, "value_milli")});
      const std::array wishes = {tracked ? std::optional(tracked->instances) : std::nullopt};
      const int size = DecideTracking(options, state, current, wishes, now).instances;
      state.NoteChange(now, size - current);
      EXPECT_EQ(size, step.at("expected_replicas").get<int>()) << recorded.at("id") << " " << step;
    }
  }
}

TEST(Conformance, TargetTrackingBehaviorThroughThePlanner) {
  for (const Json& recorded : ReadCases("target_tracking_behavior.jsonl")) {
    Planner planner = PlannerFor(recorded, {.metrics = {{.signal = "queue",
                                                         .kind = MetricKind::kTotalPerInstance,
                                                         .target = TargetOf(recorded)}},
                                            .behavior = BehaviorOf(recorded)});
    Plan plan;
    for (const Json& step : recorded.at("steps")) {
      Snapshot snapshot = {.requested_instances = step.at("current_replicas")};
      // Zero does not switch scaling off here, so the histories part.
      if (snapshot.requested_instances == 0 && recorded.at("min_replicas") > 0) break;
      const std::optional<double> value = Units(step, "value_milli");
      if (value) snapshot.signals.push_back({"queue", *value});
      ASSERT_TRUE(planner.Next(snapshot, {TimeAt(step.at("now_ms"))}, plan).ok());
      for (const Action& action : plan.actions) planner.Confirm(action, absl::OkStatus());
      EXPECT_EQ(plan.decision.target_instances, step.at("expected_replicas").get<int>())
          << recorded.at("id") << " " << step << ": " << plan.decision;
    }
  }
}

}  // namespace bellows::conformance::target_test
