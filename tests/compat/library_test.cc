// The API of strategy/, dataflow/ and control/.
// Only ever add to this file: it stands for programs that were written against a release.

#include <gtest/gtest.h>

#include <unistd.h>

#include "bellows/control/controller.h"
#include "bellows/control/drain_gate.h"
#include "bellows/control/manager.h"
#include "bellows/control/metrics_sink.h"
#include "bellows/control/plan.h"
#include "bellows/control/planner.h"
#include "bellows/control/pool_accessor.h"
#include "bellows/control/pool_options.h"
#include "bellows/control/state_file.h"
#include "bellows/dataflow/scaler.h"
#include "bellows/strategy/adaptive.h"
#include "bellows/strategy/archive.h"
#include "bellows/strategy/backlog.h"
#include "bellows/strategy/burst.h"
#include "bellows/strategy/combinators.h"
#include "bellows/strategy/context.h"
#include "bellows/strategy/schedule.h"
#include "bellows/strategy/strategy.h"
#include "bellows/strategy/target.h"
#include "bellows/strategy/watermark.h"
#include "compat/enums.h"

namespace compat::library {

using namespace bellows;
using namespace std::chrono_literals;

// These four override only what they must, so an interface may gain no pure method.
struct LeastStrategy : Strategy {
  Proposal Propose(const Snapshot& /*snapshot*/, const Context& /*context*/) override {
    return Proposal::Size(2);
  }
};

struct LeastSink : MetricsSink {};

struct CountPool : PoolAccessor {
  absl::Status Observe(Snapshot& snapshot) override {
    snapshot.requested_instances = size;
    return absl::OkStatus();
  }
  absl::Status Resize(int instances, std::string_view /*version*/) override {
    size = instances;
    return absl::OkStatus();
  }
  int size = 0;
};

struct NamedPool : InstancePoolAccessor {
  absl::Status Observe(Snapshot& snapshot) override {
    snapshot.instances = instances;
    return absl::OkStatus();
  }
  absl::Status Launch(std::string_view launch_id) override {
    instances.push_back({.id = std::string(launch_id)});
    return absl::OkStatus();
  }
  absl::Status SetDraining(std::string_view /*id*/, bool /*draining*/) override {
    return absl::OkStatus();
  }
  absl::Status Release(std::string_view /*id*/) override { return absl::OkStatus(); }
  std::vector<Instance> instances;
};

struct FullSink : MetricsSink {
  void OnRound(std::string_view /*pool*/, const RoundReport& /*report*/) override { ++rounds; }
  void OnEvent(std::string_view /*pool*/, const Event& /*event*/) override { ++events; }
  void OnRemoved(std::string_view pool) override { removed = pool; }
  int rounds = 0;
  int events = 0;
  std::string removed;
};

struct FullStrategy : LeastStrategy {
  struct Part {
    void Persist(Archive& archive) { archive(number); }
    int number = 0;
  };

  absl::Status Check() const override { return absl::OkStatus(); }
  void Persist(Archive& archive) override {
    archive.Require(archive.Begin("mine", 1) == 1, "too old");
    archive(flag, count, guard, narrow, wide, duration, time, text, part, maybe, list, pair);
    archive.Each(signals, [&](Signal& signal) { archive(signal.name); });
  }

  bool flag = false;
  std::uint16_t count = 0;
  Guard guard = Guard::kNone;
  float narrow = 0;
  double wide = 0;
  Duration duration{};
  Time time{};
  std::string text;
  Part part;
  std::optional<int> maybe;
  std::vector<int> list;
  std::array<int, 2> pair{};
  std::vector<Signal> signals;
};

TimeWindow Nights() {
  using std::chrono::December;
  return {.days = {std::chrono::Monday},
          .start = 22h,
          .end = 6h,
          .dates = {DateRange{.first = 2026y / December / 1, .last = 2026y / December / 31}},
          .except_dates = {{.first = 2026y / December / 24}}};
}

TEST(CompatStrategy, CustomOnes) {
  static_assert(InOrder({PoolKind::kCount, PoolKind::kInstances}));
  const std::vector<InstanceStatus> statuses(1);
  const Context context = {.now = Now{},
                           .after_gap = true,
                           .pool_name = "etl",
                           .pool_kind = PoolKind::kCount,
                           .min_instances = 0,
                           .max_instances = 9,
                           .min_slots = 0,
                           .slots_per_instance = 1,
                           .max_signal_age = 1min,
                           .current_instances = 1,
                           .ready_instances = 1,
                           .booting_instances = 0,
                           .draining_instances = 0,
                           .capacity_slots = 1,
                           .draining_busy_slots = 0,
                           .instances = statuses};
  const StrategyPtr strategy = MakeStrategy([](const Snapshot& pool, const Context& known) {
    const Reading<Load> load = ReadLoad(pool, known);
    return load.value ? Proposal::Abstain() : Proposal::Unknown(load.problem);
  });
  EXPECT_TRUE(strategy->Check().ok());
  EXPECT_EQ(strategy->Propose({}, context).kind, Proposal::Kind::kUnknown);
  const Reading<double> expected = {.value = 7, .problem = Cause{}};
  EXPECT_EQ(ReadSignal(std::vector<Signal>{{"lag", 7}}, "lag", context).value, expected.value);

  FullStrategy before;
  before.signals = {{"lag"}};
  Archive saving;
  before.Persist(saving);
  FullStrategy after;
  Archive reading(saving.bytes());
  after.Persist(reading);
  EXPECT_TRUE(reading.restoring() && reading.status().ok() && reading.unread().empty());
  EXPECT_EQ(after.signals.at(0).name, "lag");
}

TEST(CompatStrategy, ReferenceOnes) {
  using Mode = MetricFallback::Mode;
  using Resource = WatermarkOptions::Resource;
  static_assert(InOrder({LoadPart::kBusyAndQueued, LoadPart::kBusy, LoadPart::kQueued}));
  static_assert(
      InOrder({Mode::kStatic, Mode::kCurrent, Mode::kCurrentIfHigher, Mode::kCurrentIfLower}));
  static_assert(InOrder({Resource::kMemory, Resource::kCpu}));
  const WaitObjective objective = {.wait = 10s, .late_share = 0.01};
  EXPECT_TRUE(objective == WaitObjective{});
  const TargetMetric metric = {.signal = "cpu",
                               .kind = MetricKind::kUtilization,
                               .target = 0.6,
                               .load = LoadPart::kBusyAndQueued,
                               .request = 1,
                               .request_signal = "cores",
                               .footprint = 0,
                               .skewed_by_start_up = true};
  const MetricFallback fallback = {.instances = 2, .failure_threshold = 3, .mode = Mode::kStatic};
  const ScheduleWindow window = {.name = "nights", .when = Nights(), .instances = 4};

  const StrategyPtr all = Max(Fixed(1), Adaptive(), Backlog(), Burst(), Target(), Watermark(),
                              std::make_unique<LeastStrategy>(),
                              Adaptive(AdaptiveOptions{.objective = objective, .boot_time = 1min}),
                              Backlog(BacklogOptions{.backlog_timeout = 1min,
                                                     .sustained_timeout = 30s,
                                                     .quiet_timeout = 10s,
                                                     .idle_timeout = 5min,
                                                     .cooldown = 1min,
                                                     .max_shrink_instances = 1}),
                              Burst(BurstOptions{.signal = "requests",
                                                 .target = 10,
                                                 .utilization = 0.7,
                                                 .stable_window = 1min,
                                                 .panic_window = 6s,
                                                 .panic_threshold = 2,
                                                 .max_grow_rate = 10,
                                                 .max_shrink_rate = 2,
                                                 .shrink_delay = 1min,
                                                 .activation_instances = 1}),
                              Schedule(ScheduleOptions{.time_zone = "UTC",
                                                       .windows = {window},
                                                       .otherwise_instances = std::nullopt,
                                                       .lead_time = 1min}),
                              Target(TargetOptions{.metrics = {metric},
                                                   .tolerance = Tolerance{},
                                                   .behavior = std::nullopt,
                                                   .fallback = fallback}),
                              Watermark(WatermarkOptions{.signal = "memory",
                                                         .resource = Resource::kMemory,
                                                         .layout = DataLayout::kDistributed,
                                                         .high = 0.7,
                                                         .low = 0.3,
                                                         .settle_time = 1min}));
  EXPECT_EQ(all->Check(), absl::OkStatus());
}

TEST(CompatStrategy, Combinators) {
  std::vector<StrategyPtr> several;
  several.push_back(ScaleToZero(Spare(Stabilize(Fixed(1)))));
  StrategyPtr all = Max(std::move(several));
  all = Spare(std::move(all), SpareOptions{.instances = 1, .share = 0.1});
  all = Aligned(std::move(all), AlignedOptions{.units = 12, .mode = AlignmentMode::kOptimal});
  all = Stabilize(std::move(all), StabilizeOptions{.grow_window = 0s, .shrink_window = 1min});
  all = ScaleToZero(
      std::move(all),
      ScaleToZeroOptions{.triggers = {ActivationTrigger{.signal = "lag", .threshold = 1}},
                         .idle_timeout = 5min,
                         .active_instances = 1,
                         .idle_instances = 0});
  all = RateLimit(std::move(all), RateLimitOptions{.grow_instances = 4,
                                                   .grow_share = 0.5,
                                                   .shrink_instances = 2,
                                                   .shrink_share = 0.1,
                                                   .period = 1min});
  EXPECT_EQ(all->Check(), absl::OkStatus());
}

TEST(CompatDataflow, Scaler) {
  using Why = VertexReason;
  static_assert(kMaxVertices >= 10'000 && kMaxEdges >= 100'000);
  EXPECT_EQ(NamesInOrder({Why::kCollecting, Why::kMissingData, Why::kExcluded, Why::kSteady,
                          Why::kOverloaded, Why::kUnderused, Why::kLimited, Why::kIneffective,
                          Why::kDelayed, Why::kWithinBounds, Why::kExcludedPeriod}),
            "collecting missing_data excluded steady overloaded underused limited ineffective "
            "delayed within_bounds excluded_period ");
  const RateOptions rates = {.backlog_threshold = 5min,
                             .observed_lag_threshold = 30s,
                             .observed_samples = 2,
                             .observed_margin = 0.15};
  const DataflowOptions options = {.vertex = VertexOptions{},
                                   .rates = rates,
                                   .warm_up = 5min,
                                   .window = 15min,
                                   .shrink_delay = 1h,
                                   .history_changes = 3,
                                   .history_age = 24h,
                                   .excluded_periods = {Nights()},
                                   .time_zone = "UTC"};
  const VertexSample sample = {.records_in = 1,
                               .records_out = 1,
                               .busy_share = 0.5,
                               .busy_time = 1.5s,
                               .input_rate = 1,
                               .lag = 0,
                               .backpressured_share = 0,
                               .observed_rate = 2};
  const std::vector<Vertex> graph = {{.id = "source"},
                                     {.id = "sink",
                                      .inputs = {"source"},
                                      .parallelism = 2,
                                      .key_groups = 128,
                                      .partitions = 0,
                                      .keyed = true,
                                      .excluded = false,
                                      .sample = sample}};
  const VertexDecision stale = {.id = "gone",
                                .current_parallelism = 1,
                                .wanted_parallelism = 2,
                                .target_parallelism = 2,
                                .reason = Why::kOverloaded,
                                .limited = false,
                                .ineffective = false,
                                .rates = VertexRates{}};
  DataflowDecision decision = {.rescale = true, .backlog = false, .vertices = {stale}};

  DataflowScaler scaler = DataflowScaler::Create().value();
  scaler = DataflowScaler::Create(options).value();
  ASSERT_EQ(scaler.Next(graph, Now{}, decision), absl::OkStatus());
  EXPECT_FALSE(decision.rescale);
  EXPECT_NE(Explain(decision.vertices.at(1)), "");
}

TEST(CompatControl, Values) {
  using Do = Action::Kind;
  using Saw = Event::Kind;
  EXPECT_EQ(NamesInOrder({Do::kResize, Do::kLaunch, Do::kDrain, Do::kTakeBack, Do::kRelease}),
            "resize launch drain take_back release ");
  EXPECT_EQ(NamesInOrder({Saw::kLaunched, Saw::kReady, Saw::kLaunchFailed, Saw::kLaunchExpired,
                          Saw::kDrainStarted, Saw::kTakenBack, Saw::kDrainExpired, Saw::kReleased,
                          Saw::kReleaseFailed, Saw::kLost, Saw::kAdopted, Saw::kOutsideResize,
                          Saw::kRivalController, Saw::kFloorUnreachable, Saw::kPlanningBound}),
            "launched ready launch_failed launch_expired drain_started taken_back drain_expired "
            "released release_failed lost adopted outside_resize rival_controller "
            "floor_unreachable planning_bound ");
  const Action action = {
      .kind = Do::kResize, .id = "a", .instances = 2, .version = "7", .serial = 1};
  const Event event = {.kind = Saw::kReady, .id = "a", .instances = 0, .duration = 1s};
  const PoolStatus status = {.ready_instances = 1,
                             .booting_instances = 1,
                             .draining_instances = 1,
                             .min_instances = 0,
                             .max_instances = 9,
                             .launch_failures = 0,
                             .backlog_age = 1s,
                             .floor_unreachable = false,
                             .rival_controller = false};
  const Plan plan = {
      .decision = Decision{}, .status = status, .actions = {action}, .events = {event}};
  const RoundReport report = {.now = Now{},
                              .decision = plan.decision,
                              .status = status,
                              .latency = 1ms,
                              .error = absl::OkStatus()};
  EXPECT_TRUE(report.status == plan.status);
  EXPECT_NE(Explain(event), "");

  static_assert(kMaxPoolInstances >= 1'000'000);
  const PoolOptions options = {.name = "etl",
                               .min_instances = 1,
                               .max_instances = 40,
                               .slots_per_instance = 2,
                               .min_slots = 2,
                               .max_slots = 80,
                               .interval = 15s,
                               .max_signal_age = 1min,
                               .fallback_instances = 4,
                               .fallback_after_rounds = 3,
                               .warm_up = 1min,
                               .grow_cooldown = 1s,
                               .shrink_cooldown = 1s,
                               .expect_data_floor = false,
                               .boot_timeout = 5min,
                               .drain_timeout = 1h,
                               .max_draining_instances = 2,
                               .action_timeout = 1min,
                               .backoff = BackoffOptions{},
                               .paused = Paused::kNo,
                               .dry_run = false,
                               .launch_id_seed = 1};
  EXPECT_EQ(Check(options), absl::OkStatus());
}

TEST(CompatControl, LaterEvents) {
  using Kind = Event::Kind;
  EXPECT_EQ(NamesFrom(15, {Kind::kQueueStuck, Kind::kThroughputLimited, Kind::kMemoryDropped,
                           Kind::kDiedYoung, Kind::kBroken, Kind::kExited, Kind::kEvicting,
                           Kind::kRenewed, Kind::kJournalDropped}),
            "queue_stuck throughput_limited memory_dropped died_young broken exited evicting "
            "renewed journal_dropped ");
}

TEST(CompatControl, Planner) {
  Planner planner = Planner::Create({}, Fixed(1)).value();
  const std::string state = Planner::Create({}, Fixed(1), PoolKind::kInstances)->Save().value();
  planner = Planner::Create({}, Fixed(1), PoolKind::kInstances).value();
  EXPECT_EQ(planner.Restore(state), absl::OkStatus());
  EXPECT_EQ(planner.Update({}, Fixed(2)), absl::OkStatus());
  EXPECT_EQ(planner.Update({.max_instances = 9}), absl::OkStatus());

  Plan plan;
  EXPECT_EQ(planner.Next(Snapshot{}, Now{}, plan), absl::OkStatus());
  EXPECT_EQ(planner.options().max_instances, 9);
  for (const Action& action : plan.actions) planner.Confirm(action, absl::OkStatus());
  std::vector<Event> events;
  planner.CollectEvents(events);
  EXPECT_EQ(events.size(), 2U);
  EXPECT_EQ(planner.ReleaseDrained(Snapshot{}, plan), absl::OkStatus());
  planner.TakeBackDrains(plan);
  EXPECT_TRUE(plan.actions.empty());
}

TEST(CompatControl, Controller) {
  const auto pool = std::make_shared<NamedPool>();
  const auto sink = std::make_shared<FullSink>();
  const std::unique_ptr<Controller> controller =
      Controller::Create({.name = "etl"}, Fixed(1), pool,
                         CombineSinks({sink, std::make_shared<LeastSink>()}))
          .value();
  const std::filesystem::path path = ::testing::TempDir() + "compat-" + std::to_string(getpid());
  EXPECT_EQ(WriteStateFile(path, controller->Save().value()), absl::OkStatus());
  EXPECT_EQ(controller->Restore(ReadStateFile(path).value()), absl::OkStatus());
  std::filesystem::remove(path);

  EXPECT_EQ(controller->Update(controller->options()), absl::OkStatus());
  EXPECT_EQ(controller->Update({.name = controller->name(), .interval = 1s}, Fixed(2)),
            absl::OkStatus());
  EXPECT_EQ(controller->interval(), 1s);
  controller->Pause();
  EXPECT_EQ(controller->Tick(Now{}).held_by, Guard::kPause);
  controller->Resume();
  EXPECT_EQ(controller->Tick().target_instances, 2);
  EXPECT_TRUE(controller->last_report().value().decision.grows());
  controller->Stop();
  EXPECT_TRUE(sink->rounds == 2 && sink->events == 2 && sink->removed == "etl");
}

TEST(CompatControl, Manager) {
  const auto pool = std::make_shared<CountPool>();
  Manager manager;
  EXPECT_EQ(manager.Add(Controller::Create({.name = "a"}, Fixed(1), pool)), absl::OkStatus());
  EXPECT_TRUE(absl::IsInvalidArgument(
      manager.Add(Controller::Create({.name = "b"}, Fixed(-1), pool, nullptr))));
  EXPECT_EQ(manager.Add(
                Controller::Create({.name = "b"}, Fixed(1), std::make_shared<NamedPool>()).value()),
            absl::OkStatus());
  EXPECT_EQ(manager.names(), (std::vector<std::string>{"a", "b"}));
  EXPECT_EQ(manager.Remove("b"), absl::OkStatus());
  const std::shared_ptr<Controller> found = manager.Find("a");
  EXPECT_EQ(manager.Update(found->options()), absl::OkStatus());
  EXPECT_EQ(manager.Update({.name = "a"}, Fixed(3)), absl::OkStatus());
  EXPECT_EQ(manager.Wake("a"), absl::OkStatus());
  EXPECT_TRUE(manager.NextDue().has_value());
  EXPECT_EQ(manager.RunDue(Now{}), 1);
  EXPECT_EQ(pool->size, 3);
  EXPECT_EQ(manager.RemoveLater("a"), absl::OkStatus());
  EXPECT_EQ(manager.Start(ManagerOptions{.max_threads = 2}), absl::OkStatus());
  manager.Stop();
  EXPECT_EQ(Manager().Start(), absl::OkStatus());
}

TEST(CompatControl, DrainGate) {
  DrainGate gate;
  DrainGate::Ticket ticket;
  ticket = gate.TryEnter();
  DrainGate::Ticket moved = std::move(ticket);
  EXPECT_TRUE(moved);
  gate.Close();
  EXPECT_EQ(gate.Describe({.id = "a"}).state, InstanceState::kDraining);
  moved.Return();
  const DrainGate::View expected = {.closed = true, .tickets_out = 0, .tickets_taken = 1};
  EXPECT_TRUE(gate.view().drained() && gate.view().tickets_taken == expected.tickets_taken);
  gate.Reopen();
  EXPECT_FALSE(gate.view().closed);
}

}  // namespace compat::library
