// The API of sim/, testing/ and adapters/.
// Only ever add to this file: it stands for programs that were written against a release.

#include <gmock/gmock.h>

#include <sstream>
#include <tuple>

#include "bellows/sim/job.h"
#include "bellows/sim/report.h"
#include "bellows/sim/scenario.h"
#include "bellows/sim/score.h"
#include "bellows/sim/shapes.h"
#include "bellows/sim/simulator.h"
#include "bellows/sim/trace.h"
#include "bellows/sim/tune.h"
#include "bellows/strategy/adaptive.h"
#include "bellows/strategy/target.h"
#include "bellows/testing/accessor_contract.h"
#include "bellows/testing/compare.h"
#include "bellows/testing/fake_pool.h"
#include "bellows/testing/matchers.h"
#include "bellows/testing/recording_sink.h"
#include "bellows/testing/strategy_contract.h"
#include "compat/enums.h"

#ifdef BELLOWS_WITH_SPDLOG
#include <spdlog/logger.h>
#include <spdlog/sinks/ostream_sink.h>

#include "bellows/adapters/spdlog_sink.h"
#endif
#ifdef BELLOWS_WITH_PROMETHEUS
#include <prometheus/registry.h>

#include "bellows/adapters/prometheus_sink.h"
#endif
#ifdef BELLOWS_WITH_KUBERNETES
#include "bellows/adapters/kubernetes/connection.h"
#include "bellows/adapters/kubernetes/election.h"
#include "bellows/adapters/kubernetes/hpa.h"
#include "bellows/adapters/kubernetes/workload.h"
#endif

namespace compat::tools {

using namespace bellows;
using namespace bellows::testing;
using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::Not;

std::vector<sim::Job> TwoJobs() {
  return {{.arrival = 0s, .duration = 20s}, {.arrival = 1s, .duration = sim::Millis(20'000)}};
}

TEST(CompatSim, Loads) {
  using sim::Shape, sim::TimeUnit;
  static_assert(sim::kMaxJobs >= 100'000'000 && sim::kMaxSpan >= std::chrono::days(3660) &&
                sim::kMaxRowBytes >= std::size_t{1024} * 1024);
  static_assert(
      InOrder({Shape::kSteady, Shape::kStep, Shape::kRamp, Shape::kDaily, Shape::kBursts}));
  static_assert(
      InOrder({TimeUnit::kNanoseconds, TimeUnit::kMicroseconds, TimeUnit::kMilliseconds,
               TimeUnit::kSeconds, TimeUnit::kMinutes, TimeUnit::kHours, TimeUnit::kDays}));
  static_assert(InOrder({sim::DateOrder::kDayFirst, sim::DateOrder::kMonthFirst}));
  static_assert(InOrder({sim::DecimalMark::kPoint, sim::DecimalMark::kComma}));
  static_assert(InOrder({sim::Gaps::kNoArrivals, sim::Gaps::kClose}));
  const sim::ShapeOptions shape = {.shape = Shape::kStep,
                                   .span = 1min,
                                   .period = 1min,
                                   .base_jobs_per_second = 1,
                                   .peak_jobs_per_second = 2,
                                   .mean_duration = 1s,
                                   .seed = 2};
  EXPECT_LT(sim::MakeJobs(shape).value().size(), sim::MakeJobs().value().size());

  const sim::TraceOptions options = {.time_column = "time",
                                     .duration_column = "",
                                     .count_column = "",
                                     .time_unit = TimeUnit::kSeconds,
                                     .duration_unit = TimeUnit::kSeconds,
                                     .date_order = sim::DateOrder::kDayFirst,
                                     .decimal_mark = sim::DecimalMark::kPoint,
                                     .gaps = sim::Gaps::kClose,
                                     .service = sim::ServiceLaw{.mean = 20s, .factors = 0},
                                     .duration_scale = sim::Ratio{.numerator = 1, .denominator = 1},
                                     .arrival_scale = sim::Ratio{},
                                     .seed = 1,
                                     .keep_time_origin = true};
  const sim::Trace expected = {
      .jobs = TwoJobs(), .start = std::nullopt, .warnings = std::vector<std::string>{}};
  std::istringstream table("time,duration\n0,20\n1,20\n");
  std::istringstream same(table.str());
  EXPECT_TRUE(sim::ReadTrace(table, "jobs").value().jobs == expected.jobs);
  EXPECT_TRUE(sim::ReadTrace(same, "jobs", options).value().jobs == expected.jobs);
  EXPECT_FALSE(sim::LoadTrace("").ok() || sim::LoadTrace("", options).ok());
}

TEST(CompatSim, Series) {
  using sim::SeriesValues;
  static_assert(InOrder(
      {SeriesValues::kCount, SeriesValues::kRate, SeriesValues::kCounter, SeriesValues::kGauge}));
  const sim::TraceOptions options = {.duration_column = "took",
                                     .count_column = "a,b",
                                     .keep_time_origin = false,
                                     .values = SeriesValues::kRate};
  const sim::Trace empty = {.warnings = {}, .summary = std::string()};
  std::istringstream table("time,a,b,took\n0,1,2,5\n10,3,4,5\n");
  const sim::Trace trace = sim::ReadTrace(table, "series", options).value();
  EXPECT_EQ(trace.jobs.size(), 100U);
  EXPECT_NE(trace.summary, empty.summary);
}

TEST(CompatSim, Scenarios) {
  static_assert(sim::kMaxScenarios >= 10'000);
  std::istringstream table(
      "name,file,arrival_scale,service,slots,boot_s,interval_s,wait_s,late_percent,min,max,warmup_"
      "s,rng_state\n"
      "shop,shop.csv,1/1,product3:60,4,120,5,10,1,1,200,86400,1\n");
  const sim::Scenario expected = {
      .name = "shop", .file = "shop.csv", .trace = sim::TraceOptions{}, .options = sim::Options{}};
  EXPECT_EQ(sim::ReadScenarios(table, "scenarios").value().at(0).file, expected.file);
  EXPECT_FALSE(sim::LoadScenarios("").ok());
}

TEST(CompatSim, RunsAndReports) {
  static_assert(sim::kMaxRounds >= 100'000'000 && sim::kMaxReportedChanges >= 50'000);
  const std::vector<sim::Job> jobs = TwoJobs();
  sim::Round last = {.time = 0s,
                     .load = Load{},
                     .ready_instances = 0,
                     .booting_instances = 0,
                     .draining_instances = 0,
                     .decision = Decision{}};
  const sim::Options options = {.pool = PoolOptions{},
                                .boot_time = 1min,
                                .objective = WaitObjective{},
                                .warm_up = 0s,
                                .initial_instances = 1,
                                .start = WallTime(0s),
                                .keep_waits = true,
                                .on_round = [&](const sim::Round& round) { last = round; }};
  const sim::WaitPercentiles wait = {.p50 = 0s, .p90 = 19s, .p95 = 19s, .p99 = 19s, .max = 19s};
  const sim::Score expected = {.jobs = 2,
                               .scored_jobs = 2,
                               .late_jobs = 1,
                               .met = false,
                               .work = 40s,
                               .cost = 40s,
                               .bound = 40s,
                               .launches = 0,
                               .wait = wait,
                               .end = 40s,
                               .waits = {0s, 19s}};
  const sim::Score score = sim::Simulate(jobs, Fixed(1), options).value();
  EXPECT_TRUE(score == expected && score.wait == wait);
  EXPECT_TRUE(score.late_share() == 0.5 && score.cost_over_bound() == 1);
  EXPECT_EQ(last.time, 30s);
  EXPECT_EQ(sim::Simulate(jobs, Fixed(1)).status(), absl::OkStatus());

  sim::Report first("old", jobs);
  first = sim::Report("shop", jobs);
  sim::Report report = std::move(first);
  EXPECT_TRUE(report.Add("one", Fixed(1), options).value() == expected);
  EXPECT_EQ(report.Add("two", Fixed(2)).status(), absl::OkStatus());
  EXPECT_THAT(report.Html(), ::testing::HasSubstr("shop"));
}

TEST(CompatSim, Conditions) {
  using sim::LoadDetail;
  static_assert(InOrder({LoadDetail::kFull, LoadDetail::kGauges, LoadDetail::kQueueOnly}));
  const sim::Options defaults = {.on_round = nullptr,
                                 .pool_kind = PoolKind::kCount,
                                 .load_detail = LoadDetail::kFull,
                                 .metric_lag = 0s,
                                 .boot_spread = 0,
                                 .failed_launch_share = 0,
                                 .seed = 1};
  const auto conditions = [](const sim::Options& options) {
    return std::tuple(options.pool_kind, options.load_detail, options.metric_lag,
                      options.boot_spread, options.failed_launch_share, options.seed);
  };
  EXPECT_TRUE(conditions(sim::Options{}) == conditions(defaults));
  EXPECT_EQ((sim::Options{.seed = 1, .metric_window = 0s}.metric_window), defaults.metric_window);
  EXPECT_TRUE((sim::Score{.waits = {}, .cut_jobs = 0} == sim::Score{}));

  std::istringstream table(
      "name,file,arrival_scale,service,slots,boot_s,interval_s,wait_s,late_percent,min,max,"
      "warmup_s,rng_state,pool_kind,load_detail,metric_lag_s,boot_spread_percent,"
      "failed_launch_percent\n"
      "shop,shop.csv,1,trace:1,1,60,5,10,1,0,9,0,7,instances,gauges,30,50,25\n");
  const sim::Options read = sim::ReadScenarios(table, "scenarios").value().at(0).options;
  EXPECT_TRUE(conditions(read) ==
              std::tuple(PoolKind::kInstances, LoadDetail::kGauges, 30s, 0.5, 0.25, 7U));
  // The same seed gives the same boots in every release.
  const sim::Score score = sim::Simulate(TwoJobs(), Fixed(9), read).value();
  EXPECT_EQ(score.cost.count(), 567837);
}

TEST(CompatSim, OtherWordsOfConditions) {
  std::istringstream table(
      "name,file,arrival_scale,service,slots,boot_s,interval_s,wait_s,late_percent,min,max,"
      "warmup_s,rng_state,pool_kind,load_detail\n"
      "a,shop.csv,1,trace:1,1,60,5,10,1,0,9,0,7,count,full\n"
      "b,shop.csv,1,trace:1,1,60,5,10,1,0,9,0,7,,queue\n");
  const std::vector<sim::Scenario> read = sim::ReadScenarios(table, "scenarios").value();
  EXPECT_EQ(read.at(0).options.pool_kind, PoolKind::kCount);
  EXPECT_EQ(read.at(0).options.load_detail, sim::LoadDetail::kFull);
  EXPECT_EQ(read.at(1).options.load_detail, sim::LoadDetail::kQueueOnly);
}

TEST(CompatSim, Tuning) {
  const sim::TuneRun run = [](Config config) {
    return sim::Simulate(TwoJobs(), std::move(config.strategy),
                         {.pool = config.pool, .boot_time = 1s});
  };
  const Settings settings({{"strategy", "fixed"}, {"max_instances", "4"}});
  const sim::TuneOptions options = {
      .keys = {"fixed.instances"}, .max_runs = 4, .threads = 1, .on_progress = [](int /*runs*/) {}};
  sim::Tuned tuned = {
      .settings = settings, .score = sim::Score{}, .start_score = sim::Score{}, .runs = 0};
  tuned = sim::Tune(settings, run, options, StrategyRegistry()).value();
  EXPECT_GT(tuned.runs, 0);
  EXPECT_TRUE(sim::Tune(settings, run).value().score.met);
}

TEST(CompatKit, FakePoolsAndMatchers) {
  static_assert(
      InOrder({Call::kObserve, Call::kResize, Call::kLaunch, Call::kSetDraining, Call::kRelease}));
  static_assert(InOrder(
      {Fault::kError, Fault::kThrow, Fault::kConflict, Fault::kIgnored, Fault::kLostReply}));
  const FakePoolOptions options = {.instances = 1,
                                   .slots_per_instance = 1,
                                   .boot_time = 1s,
                                   .late_after = 10s,
                                   .start = WallTime(0s)};
  EXPECT_EQ(FakeWorkers(options).size() + FakePool(options).size(), 2);
  const auto pool = std::make_shared<FakeInstancePool>(options);
  const auto sink = std::make_shared<RecordingSink>();
  const auto controller = Controller::Create({}, Fixed(3), pool, sink).value();
  FakeWorkers& workers = *pool;
  workers.Submit(1);
  workers.Submit(1, 1s);
  workers.SetDemand(1, 1s);
  workers.SetDemand(0);
  workers.SetSignal({.name = "cpu"});
  workers.RemoveSignal("cpu");
  workers.EditSnapshots([](Snapshot& snapshot) { snapshot.data_floor_instances = 0; });
  workers.Add({.id = "guest"});
  const DecisionMatcher grows = AllOf(Grows(), GrowsTo(3), Wants(3), Because(Reason::kFixed));
  EXPECT_THAT(controller->Tick(workers.now()), grows);
  workers.Advance(15s);
  EXPECT_EQ(workers.count(InstanceState::kReady), 3);
  workers.Inject(Call::kRelease, Fault::kError, 2);
  workers.Inject(Call::kObserve, Fault::kError);
  const std::vector<Decision> decisions = RunFor(*controller, workers, 30s);
  EXPECT_THAT(decisions.at(0), AllOf(Holds(), IsBlind()));
  EXPECT_THAT(decisions.at(1),
              AllOf(HoldsAt(3), HeldBy(Guard::kNone), Not(Shrinks()), Not(ShrinksTo(2))));
  workers.Crash("guest");
  EXPECT_EQ(workers.instances().size(), 3U);
  EXPECT_EQ(workers.calls(Call::kLaunch), 1);
  EXPECT_TRUE(workers.load().queued == 0 && workers.interrupted_jobs() == 0);

  controller->Stop();
  EXPECT_EQ(sink->reports().size(), 3U);
  EXPECT_LT(sink->events(Event::Kind::kLaunched).size(), sink->events().size());
  EXPECT_EQ(sink->removed_pools(), std::vector<std::string>{"default"});
}

TEST(CompatKit, Comparisons) {
  const Difference difference = {
      .round = 0, .time = 0s, .decision = Decision{}, .reference_decision = Decision{}};
  Comparison run = {.status = absl::OkStatus(),
                    .score = sim::Score{},
                    .reference_score = sim::Score{},
                    .first_difference = difference};
  const ComparisonMatcher alike = DecidesAlike();
  EXPECT_THAT(run, Not(alike));
  run = Compare(TwoJobs(), Fixed(2), Fixed(2), {.initial_instances = 2});
  EXPECT_THAT(run, AllOf(alike, IsNoDearer(), HasNoMoreLateJobs(), MeetsTheObjective()));
  run = Compare(TwoJobs(), Fixed(2), Fixed(2));
  EXPECT_THAT(run, AllOf(IsNoDearer(0.05), HasNoMoreLateJobs(0.05)));
  std::ostringstream text;
  text << run;
  EXPECT_NE(text.str(), "");
}

StrategyContract ForTarget() {
  return {.make = [] { return Target(); },
          .add_signals = [](Snapshot& /*snapshot*/) {},
          .pool = {.min_instances = 1},
          .boot_time = 30s,
          .patience = 15min,
          .light_load_instances = 2,
          .heavy_load_instances = 16,
          .least_cover = 0.9};
}

template <typename Accessor, typename Fake>
AccessorContract<Accessor> ForFake() {
  return {.make = [] { return std::make_shared<Fake>(); },
          .patience = 10s,
          .poll_interval = 1s,
          .wait = [](Accessor& pool, Duration time) { static_cast<Fake&>(pool).Advance(time); }};
}

BELLOWS_STRATEGY_CONTRACT(CompatKit, {ForTarget()});
BELLOWS_POOL_ACCESSOR_CONTRACT(CompatKit, {ForFake<PoolAccessor, FakePool>()});
BELLOWS_INSTANCE_ACCESSOR_CONTRACT(CompatKit, {ForFake<InstancePoolAccessor, FakeInstancePool>()});

// The suites above run these. A test may also call each by its name.
template <typename Contract, auto... Checks>
constexpr bool kAreChecksOf =
    (std::is_invocable_r_v<::testing::AssertionResult, decltype(Checks), const Contract&> && ...);
static_assert(kAreChecksOf<StrategyContract, IsDeterministic, SurvivesMissingInput,
                           SurvivesAbsurdInput, DoesNotWindUpWhilePaused, SettlesUnderSteadyLoad,
                           GrowsUnderOverload, GivesCapacityBack>);
static_assert(kAreChecksOf<PoolAccessorContract, ObservingChangesNothing, ShowsAResize,
                           RepeatsAResizeSafely, RefusesAStaleVersion>);
static_assert(kAreChecksOf<InstanceAccessorContract, EchoesALaunchId, RepeatsALaunchSafely,
                           DrainsAndTakesBack, KeepsABootingInstanceBarred, ReleasesAnInstance,
                           CancelsALaunch, IgnoresUnknownIds>);

TEST(CompatKit, RestoresItsState) { EXPECT_TRUE(RestoresItsState(ForTarget())); }

#ifdef BELLOWS_WITH_SPDLOG
TEST(CompatAdapters, Spdlog) {
  std::ostringstream log;
  const auto logger =
      std::make_shared<spdlog::logger>("", std::make_shared<spdlog::sinks::ostream_sink_st>(log));
  MakeSpdlogSink(logger)->OnEvent("etl", {.kind = Event::Kind::kLost});
  EXPECT_THAT(log.str(), ::testing::HasSubstr("etl"));
  EXPECT_NE(MakeSpdlogSink(), nullptr);
}
#endif

#ifdef BELLOWS_WITH_PROMETHEUS
TEST(CompatAdapters, PrometheusNamesAndLabels) {
  const auto registry = std::make_shared<prometheus::Registry>();
  const auto controller = Controller::Create({}, Fixed(1), std::make_shared<FakeInstancePool>(),
                                             MakePrometheusSink(registry).value())
                              .value();
  controller->Tick(Now{});
  std::vector<std::string> series;
  for (const prometheus::MetricFamily& family : registry->Collect()) {
    series.push_back(family.name);
    for (const auto& label : family.metric.at(0).label) series.back() += " " + label.name;
  }
  for (const char* pinned :
       {"bellows_current_instances pool", "bellows_wanted_instances pool",
        "bellows_target_instances pool", "bellows_ready_instances pool",
        "bellows_booting_instances pool", "bellows_draining_instances pool",
        "bellows_min_instances pool", "bellows_max_instances pool",
        "bellows_backlog_age_seconds pool", "bellows_held_by guard pool", "bellows_blind pool",
        "bellows_floor_unreachable pool", "bellows_rival_controller pool",
        "bellows_launch_failures pool", "bellows_scalings_total direction pool reason",
        "bellows_events_total kind pool", "bellows_round_errors_total pool",
        "bellows_round_duration_seconds pool"}) {
    EXPECT_THAT(series, ::testing::Contains(pinned));
  }
  EXPECT_THAT(series, ::testing::Contains("bellows_broken_instances pool"));
  EXPECT_THAT(series, ::testing::Contains("bellows_stalled pool"));
}

TEST(CompatAdapters, PrometheusTypesAndLabelsOfLaterGauges) {
  const auto registry = std::make_shared<prometheus::Registry>();
  const auto controller =
      Controller::Create({.quota = Quota::Create({.limit = 1}).value()}, Adaptive(),
                         std::make_shared<FakeInstancePool>(), MakePrometheusSink(registry).value())
          .value();
  for (const Time now : {Time(0s), Time(15s)}) controller->Tick({.steady = now});
  std::vector<std::string> gauges;
  for (const prometheus::MetricFamily& family : registry->Collect()) {
    if (family.type != prometheus::MetricType::Gauge) continue;
    gauges.push_back(family.name);
    for (const auto& label : family.metric.at(0).label) gauges.back() += " " + label.name;
  }
  EXPECT_THAT(gauges, ::testing::IsSupersetOf(
                          {"bellows_broken_instances pool", "bellows_stalled pool",
                           "bellows_forecast_slots pool", "bellows_late_jobs_ratio pool",
                           "bellows_budget_left_ratio pool", "bellows_objective_out_of_reach pool",
                           "bellows_withheld_instances pool", "bellows_quota_limit pool",
                           "bellows_quota_used pool", "bellows_quota_granted pool"}));
}

TEST(CompatAdapters, PrometheusNamesOfTheObjective) {
  const auto registry = std::make_shared<prometheus::Registry>();
  const auto controller = Controller::Create({}, Adaptive(), std::make_shared<FakeInstancePool>(),
                                             MakePrometheusSink(registry).value())
                              .value();
  for (const Time now : {Time(0s), Time(15s)}) controller->Tick({.steady = now});
  std::vector<std::string> names;
  for (const prometheus::MetricFamily& family : registry->Collect()) names.push_back(family.name);
  for (const char* pinned : {"bellows_forecast_slots", "bellows_late_jobs_ratio",
                             "bellows_budget_left_ratio", "bellows_objective_out_of_reach"}) {
    EXPECT_THAT(names, ::testing::Contains(pinned));
  }
}
#endif

#ifdef BELLOWS_WITH_KUBERNETES
// Nothing here contacts a server; tests/kubernetes does that.
TEST(CompatAdapters, KubernetesWorkloadsAndElections) {
  using namespace bellows::kubernetes;
  const Connection connection = {.server = "http://127.0.0.1",
                                 .ca_file = "",
                                 .token = "token",
                                 .token_file = "",
                                 .namespace_name = "jobs",
                                 .timeout = 5s,
                                 .service_account_folder = ::testing::TempDir()};
  const WorkloadOptions workload = {.name = "web",
                                    .resource = "deployments",
                                    .api_version = "apps/v1",
                                    .scale_to_zero = true,
                                    .election = nullptr,
                                    .leader_warm_up = 5min};
  const Measure measure = [](Snapshot& /*snapshot*/) { return absl::OkStatus(); };
  const absl::StatusOr<std::shared_ptr<PoolAccessor>> pool = OpenWorkload(connection, workload);
  EXPECT_EQ(pool.status(), absl::OkStatus());
  EXPECT_EQ(OpenWorkload(connection, workload, measure).status(), absl::OkStatus());

  const ElectionOptions nameless = {.lease_name = "",
                                    .identity = "me",
                                    .lease_duration = 15s,
                                    .renew_deadline = 10s,
                                    .retry_period = 2s};
  const absl::StatusOr<std::shared_ptr<Election>> refused = Election::Join(connection, nameless);
  EXPECT_TRUE(absl::IsInvalidArgument(refused.status()));
  static_assert(requires(const Election& election, std::optional<Term> term, absl::Status status,
                         std::string identity) {
    term = Term{.since = Time(0s), .until = Time(1s)};
    term = election.term();
    status = election.status();
    identity = election.identity();
  });
}

TEST(CompatAdapters, KubernetesManifests) {
  using namespace bellows::kubernetes;
  static_assert(InOrder({HpaInput::kSignals, HpaInput::kLoad}));
  static_assert(InOrder({HpaInput::kSignals, HpaInput::kLoad, HpaInput::kSimulation}));
  const HpaOptions options = {.name = "web", .input = HpaInput::kLoad};
  const Hpa expected = {
      .name = "web",
      .namespace_name = "",
      .workload = Hpa::Workload{.name = "web", .kind = "Deployment", .api_version = "apps/v1"},
      .min_instances = 1,
      .max_instances = 20,
      .target = TargetOptions{},
      .notes = std::vector<std::string>{}};
  const std::string path = BELLOWS_SOURCE_DIR "/tests/compat/hpa.yaml";
  EXPECT_EQ(LoadHpa(path).value().max_instances, expected.max_instances);
  EXPECT_EQ(LoadHpa(path, options).value().workload.kind, expected.workload.kind);
  EXPECT_FALSE(ParseHpa("").ok() || ParseHpa("", options).ok());
}

TEST(CompatAdapters, KubernetesAutoscalers) {
  using namespace bellows::kubernetes;
  const Autoscaler expected = {.name = "mailer",
                               .namespace_name = "",
                               .workload = Hpa::Workload{.name = "mailer"},
                               .settings = bellows::Settings(),
                               .notes = std::vector<std::string>{}};
  const HpaOptions options = {.name = "mailer"};
  const std::string path = BELLOWS_SOURCE_DIR "/tests/compat/scaled_object.yaml";
  EXPECT_EQ(LoadAutoscaler(path).value().name, expected.name);
  EXPECT_EQ(LoadAutoscaler(path, options).value().workload.name, expected.workload.name);
  EXPECT_FALSE(ParseAutoscaler("").ok() || ParseAutoscaler("", options).ok());
}
#endif

}  // namespace compat::tools
