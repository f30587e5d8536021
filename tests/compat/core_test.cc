// The API of model/ and rules/.
// Only ever add to this file: it stands for programs that were written against a release.

#include <gtest/gtest.h>

#include <cmath>
#include <sstream>

#include "bellows/model/cause.h"
#include "bellows/model/decision.h"
#include "bellows/model/explain.h"
#include "bellows/model/proposal.h"
#include "bellows/model/reason.h"
#include "bellows/model/snapshot.h"
#include "bellows/model/time.h"
#include "bellows/rules/alignment.h"
#include "bellows/rules/backoff.h"
#include "bellows/rules/boot_ledger.h"
#include "bellows/rules/burst.h"
#include "bellows/rules/data_floor.h"
#include "bellows/rules/dataflow_rates.h"
#include "bellows/rules/demand.h"
#include "bellows/rules/floor_keeper.h"
#include "bellows/rules/idle.h"
#include "bellows/rules/scale_down.h"
#include "bellows/rules/scale_up.h"
#include "bellows/rules/scaling_behavior.h"
#include "bellows/rules/target_tracking.h"
#include "bellows/rules/time_window.h"
#include "bellows/rules/vertex_scaling.h"
#include "bellows/rules/watermark.h"
#include "bellows/strategy/archive.h"
#include "bellows/version.h"
#include "compat/enums.h"

namespace compat::core {

using namespace bellows;
using namespace std::chrono_literals;

static_assert(!std::string_view(BELLOWS_VERSION).empty());

TEST(CompatModel, Time) {
  const Now now = {.steady = Time(1s), .wall = WallTime(2s)};
  const Duration elapsed = Elapsed(now.steady, After(now.steady, 3s));
  EXPECT_EQ(Seconds(elapsed).count(), 3);
}

TEST(CompatModel, ReasonsAndGuards) {
  EXPECT_EQ(NamesInOrder({Reason::kCustom,      Reason::kSteady,
                          Reason::kNoOpinion,   Reason::kError,
                          Reason::kMissingData, Reason::kStaleData,
                          Reason::kBadSample,   Reason::kFixed,
                          Reason::kBacklog,     Reason::kProbe,
                          Reason::kIdle,        Reason::kTarget,
                          Reason::kHighMark,    Reason::kLowMark,
                          Reason::kAverageLoad, Reason::kPanic,
                          Reason::kSchedule,    Reason::kSpare,
                          Reason::kActivated,   Reason::kInactive,
                          Reason::kForecast,    Reason::kObjectiveOutOfReach}),
            "custom steady no_opinion error missing_data stale_data bad_sample fixed backlog probe "
            "idle target high_mark low_mark average_load panic schedule spare activated inactive "
            "forecast objective_out_of_reach ");
  EXPECT_EQ(NamesInOrder({Guard::kNone,          Guard::kCustom,        Guard::kGate,
                          Guard::kRamp,          Guard::kStabilization, Guard::kRateLimit,
                          Guard::kAlignment,     Guard::kDataHealth,    Guard::kFallback,
                          Guard::kWarmUp,        Guard::kCooldown,      Guard::kMin,
                          Guard::kMax,           Guard::kDataFloor,     Guard::kBackoff,
                          Guard::kUnsettled,     Guard::kPause,         Guard::kStandby,
                          Guard::kPendingAction, Guard::kDrainLimit,    Guard::kNoVictim}),
            "none custom gate ramp stabilization rate_limit alignment data_health fallback warm_up "
            "cooldown min max data_floor backoff unsettled pause standby pending_action "
            "drain_limit no_victim ");
}

TEST(CompatModel, LaterReasonsAndGuards) {
  EXPECT_EQ(NamesFrom(22, {Reason::kCalendar}), "calendar ");
  EXPECT_EQ(NamesFrom(21, {Guard::kStall, Guard::kCeiling, Guard::kQuota}), "stall ceiling quota ");
}

TEST(CompatModel, CausesProposalsAndDecisions) {
  static_assert(InOrder({Fact::Unit::kNumber, Fact::Unit::kSeconds, Fact::Unit::kShare}));
  static_assert(Fact(2s).value == 2 && Fact(2s).unit == Fact::Unit::kSeconds && Fact() == Fact(0));
  static_assert(Literal("a").view() == "a" && Literal() == Literal(""));
  static_assert(ShortName("a").view() == "a" && ShortName() == ShortName(""));
  static_assert(ShortName::kMaxBytes >= 47);
  const Cause cause = {.reason = Reason::kCustom,
                       .text = "{subject} is {}",
                       .facts = {7, 1.5, 2s, Fact::Share(0.5)},
                       .subject = std::string("lag")};
  EXPECT_EQ(Explain(cause), "lag is 7");

  static_assert(
      InOrder({Proposal::Kind::kAbstain, Proposal::Kind::kSize, Proposal::Kind::kUnknown}));
  static_assert(Proposal::Size(1).kind == Proposal::Kind::kSize);
  static_assert(Proposal::Abstain().kind != Proposal::Unknown().kind);
  EXPECT_TRUE(Proposal::Size(1, cause).cause == cause &&
              Proposal::Abstain(cause).cause == Proposal::Unknown(cause).cause);
  const std::vector<std::size_t> victims = {0};
  Proposal proposal = {.kind = Proposal::Kind::kSize,
                       .instances = 9,
                       .wanted_instances = 9,
                       .held_by = Guard::kNone,
                       .cause = cause,
                       .victims = victims};
  EXPECT_EQ(proposal.HoldAt(5, Guard::kCustom).held_by, Guard::kCustom);

  const Decision decision = {.current_instances = 1,
                             .wanted_instances = 9,
                             .target_instances = 5,
                             .cause = cause,
                             .held_by = Guard::kMax,
                             .blind = false,
                             .dry_run = true};
  EXPECT_TRUE(decision.grows() && !decision.shrinks() && !decision.holds() &&
              decision != Decision{});
  std::ostringstream text;
  text << decision << Reason::kIdle << Guard::kMax;
  EXPECT_EQ(text.str(), Explain(decision) + "idlemax");
}

TEST(CompatModel, Snapshots) {
  static_assert(
      InOrder({InstanceState::kReady, InstanceState::kBooting, InstanceState::kDraining,
               InstanceState::kFailed, InstanceState::kWarming, InstanceState::kUnready}));
  static_assert(InOrder({Paused::kNo, Paused::kGrowing, Paused::kShrinking, Paused::kFully}));
  const Signal signal = {.name = "cpu", .value = 0.5, .age = 1s};
  const Instance instance = {.id = "a",
                             .state = InstanceState::kReady,
                             .slots = 2,
                             .busy_slots = 1,
                             .managed = true,
                             .jobs_started = 3,
                             .draining_for = 0s,
                             .launch_id = "b",
                             .signals = {signal}};
  const LoadTotals totals = {.arrivals = 4,
                             .starts = 3,
                             .late_starts = 1,
                             .completions = 2,
                             .busy_time = 1.5s,
                             .queued_time = 0.5s};
  const Load load = {
      .busy_slots = 1, .queued = 1, .unplanned = 0, .oldest_wait = 1s, .totals = totals, .age = 1s};
  Snapshot snapshot = {.requested_instances = 1,
                       .observed_instances = 1,
                       .ready_instances = 1,
                       .draining_instances = 0,
                       .load = load,
                       .signals = {signal},
                       .instances = {instance},
                       .data_floor_instances = 1,
                       .unsettled = false,
                       .paused = Paused::kNo,
                       .standby = false,
                       .version = "7"};
  snapshot.Clear();
  EXPECT_TRUE(snapshot.instances.empty() && !snapshot.load);
  const InstanceStatus status = {.state = InstanceState::kWarming, .slots = 1, .idle_for = 1s};
  EXPECT_TRUE(TakesWork(status.state));
}

TEST(CompatRules, ScalingUp) {
  const ScaleUpOptions options = {.min_slots = 0,
                                  .max_slots = 64,
                                  .slots_per_instance = 2,
                                  .backlog_timeout = 1min,
                                  .sustained_timeout = 30s};
  const ScaleUpState state = {
      .demand_since = Time(0s), .last_step = Time(1min), .ramp_instances = 2};
  const ScaleUpInput input = {.capacity_slots = 2, .busy_slots = 2, .queued = 20, .unplanned = 0};
  const ScaleUpStep expected = {.add_instances = 2,
                                .wanted_instances = 10,
                                .demand = true,
                                .reason = Reason::kBacklog,
                                .held_by = Guard::kRamp,
                                .backlog_age = 2min,
                                .state = {Time(0s), Time(2min), 4}};
  const ScaleUpStep step = DecideScaleUp(options, state, input, Time(2min));
  EXPECT_TRUE(step.add_instances == expected.add_instances && step.state == expected.state);

  const std::vector<Tenant> tenants = {{.queued = 9, .busy_slots = 1, .max_slots = 3}};
  EXPECT_EQ(ServiceableLoad(tenants).queued, 2);
  EXPECT_TRUE(IsPlanningBound({.unplanned = 1}, 1));

  BootLedger ledger;
  ledger.Enter("a", 2, Time(1min));
  ledger.Enter("b", 2, Time(1min));
  ledger.Remove("b");
  EXPECT_EQ(ledger.BootingSlots(Time(0s)), 2);
  EXPECT_EQ(ledger.TakeExpired(Time(1min)), "a");
}

TEST(CompatRules, ScalingDown) {
  const std::vector<Instance> instances = {{.id = "a"}};
  IdleTracker idle;
  idle.Observe(instances, Time(0s));
  const ScaleDownOptions options = {
      .min_slots = 0, .idle_timeout = 1min, .cooldown = 1min, .max_shrink_instances = std::nullopt};
  const ScaleDownInput input = {.instances = instances,
                                .statuses = idle.Observe(instances, Time(1min), 2)};
  std::vector<std::size_t> victims;
  EXPECT_TRUE(ChooseVictims(options, {}, input, Time(1min), victims) ==
              ScaleDownState{.last_step = Time(1min)});
}

TEST(CompatRules, Floors) {
  const BackoffOptions backoff = {.step = 1min, .max_steps = 4};
  EXPECT_EQ(BackoffDelay(backoff, 9), 4min);
  const FloorKeeperOptions options = {.min_slots = 4, .backoff = backoff};
  const FloorKeeperState state = {.last_check = Time(0s), .attempt = 1, .unreachable = false};
  const FloorKeeperStep expected = {.add_slots = 3, .unreachable = false, .state = {Time(1min), 2}};
  EXPECT_TRUE(KeepFloor(options, state, 1, Time(1min)).state == expected.state);

  static_assert(InOrder({DataLayout::kDistributed, DataLayout::kReplicated, DataLayout::kLocal,
                         DataLayout::kInvalidated}));
  static_assert(InOrder({WhenFull::kUnbounded, WhenFull::kEvict, WhenFull::kRefuse}));
  const DataSet data = {.layout = DataLayout::kDistributed,
                        .members = 5,
                        .owners = 2,
                        .when_full = WhenFull::kEvict,
                        .size = 1,
                        .capacity = 10};
  EXPECT_EQ(DataFloor(data), 4);
  EXPECT_EQ(DataFloor(std::vector{data, data}), 4);
}

TEST(CompatRules, Watermarks) {
  const Watermarks marks = {.high = 0.7, .low = 0.3};
  const WatermarkInput input = {.current_instances = 3,
                                .fullest = 0.75,
                                .all_read = true,
                                .data_floor_instances = 2,
                                .unsettled = false};
  const WatermarkStep expected = {
      .instances = 4, .wanted_instances = 4, .reason = Reason::kHighMark, .held_by = Guard::kNone};
  EXPECT_EQ(DecideWatermark(marks, input).instances, expected.instances);
}

TEST(CompatRules, Bursts) {
  const BurstRuleOptions options = {.target = 10,
                                    .stable_window = 1min,
                                    .panic_window = 6s,
                                    .panic_threshold = 2,
                                    .max_grow_rate = 1000,
                                    .max_shrink_rate = 2,
                                    .shrink_delay = 0s,
                                    .activation_instances = 1};
  BurstState state = {.panic_at = std::nullopt, .peak_instances = 0};
  StartBurst(state, 1, Time(0s));
  RecordBurstLoad(options, state, 50, Time(1s));
  const BurstStep expected = {.instances = 5,
                              .wanted_instances = 5,
                              .held_by = Guard::kNone,
                              .slow_load = 50,
                              .fast_load = 50};
  EXPECT_EQ(DecideBurst(options, state, 1, Time(1s)).value().instances, expected.instances);
  EXPECT_TRUE(state.panicking());
  Archive archive;
  state.Persist(archive);
  EXPECT_NE(archive.bytes(), "");
}

TEST(CompatRules, TargetTracking) {
  using Phase = InstanceSample::Phase;
  static_assert(InOrder({MetricKind::kUtilization, MetricKind::kAverageValue, MetricKind::kValue,
                         MetricKind::kTotalPerInstance}));
  static_assert(InOrder({Phase::kReady, Phase::kUnready, Phase::kPending, Phase::kStarting,
                         Phase::kWarming, Phase::kTerminating, Phase::kFailed}));
  const TrackingGoal goal = {.kind = MetricKind::kUtilization,
                             .target = 0.5,
                             .footprint = 0,
                             .tolerance = Tolerance{.grow = 0.1, .shrink = 0.1},
                             .skewed_by_start_up = false};
  const std::vector<InstanceSample> samples = {
      {.phase = Phase::kReady, .usage = 1, .request = 1, .count = 4}};
  const TrackingInput input = {
      .current_instances = 4, .observed_instances = 4, .value = std::nullopt, .instances = samples};
  const MetricWish expected = {.instances = 8, .measured = 1, .ratio = 2};
  EXPECT_EQ(TrackTarget(goal, input).value().instances, expected.instances);
}

TEST(CompatRules, ScalingBehavior) {
  using Outcome = TrackingStep::Outcome;
  static_assert(InOrder({RatePolicy::Unit::kInstances, RatePolicy::Unit::kPercent}));
  static_assert(
      InOrder({PolicyChoice::kMostChange, PolicyChoice::kLeastChange, PolicyChoice::kDisabled}));
  static_assert(InOrder(
      {Outcome::kComputed, Outcome::kDisabled, Outcome::kOutOfBounds, Outcome::kMetricFailure}));
  const RatePolicy policy = {.unit = RatePolicy::Unit::kInstances, .value = 2, .period = 15s};
  const DirectionBehavior way = {
      .window = 0s, .select = PolicyChoice::kMostChange, .policies = {policy}};
  const TrackingOptions options = {.min_instances = 1,
                                   .max_instances = 9,
                                   .behavior = ScalingBehavior{.grow = way, .shrink = way}};
  TrackingState state = {.started = false};
  const std::vector<std::optional<int>> wishes = {8};
  const TrackingStep expected = {
      .instances = 6, .outcome = Outcome::kComputed, .held_by = Guard::kRateLimit};
  EXPECT_EQ(DecideTracking(options, state, 4, wishes, Time(0s)).instances, expected.instances);
  state.NoteChange(Time(0s), 2);
  Archive archive;
  state.Persist(archive);
  EXPECT_NE(archive.bytes(), "");
}

TEST(CompatRules, AlignmentAndVertices) {
  using Mode = AlignmentMode;
  static_assert(
      InOrder({Mode::kOptimal, Mode::kDivisorOrShrink, Mode::kDivisorOrBlock, Mode::kLighterOrBlock,
               Mode::kLighterOrKeep, Mode::kDivisorOrKeep, Mode::kOff}));
  constexpr AlignmentInput kReaders = {.current = 10,
                                       .target = 60,
                                       .units = 200,
                                       .min_parallelism = 1,
                                       .max_parallelism = 200,
                                       .mode = Mode::kOptimal};
  static_assert(Align(kReaders) == Alignment{.parallelism = 67, .limited = false});

  const VertexOptions options = {.target_utilization = 0.5,
                                 .max_utilization = 0.9,
                                 .min_utilization = 0.2,
                                 .catch_up_time = 0s,
                                 .restart_time = 0s,
                                 .max_shrink_share = 0.6,
                                 .max_grow_share = 10,
                                 .min_parallelism = 1,
                                 .max_parallelism = 200,
                                 .alignment = Mode::kOff,
                                 .effectiveness_threshold = 0.1,
                                 .block_ineffective = false,
                                 .scalability_changes = std::nullopt,
                                 .min_scalability = 0.5};
  const std::vector<VertexChange> history = {
      {.from = 1, .to = 2, .true_rate = 50, .expected_rate = 100}};
  const VertexInput input = {
      .current = 2,
      .key_groups = 128,
      .partitions = 0,
      .keyed = false,
      .rates = VertexRates{.true_rate = 100, .target_rate = 100, .catch_up_rate = 0},
      .backlog = false,
      .history = history};
  const VertexStep expected = {.parallelism = 4,
                               .wanted_parallelism = 4,
                               .aligned_parallelism = 4,
                               .known = true,
                               .outside = true,
                               .limited = false,
                               .ineffective = false,
                               .capacity = 200,
                               .grow_threshold = 111,
                               .shrink_threshold = 500,
                               .expected_rate = 200};
  EXPECT_EQ(ScaleVertex(options, input).parallelism, expected.parallelism);
  EXPECT_TRUE(std::isnan(kUnknownRate));
}

}  // namespace compat::core
