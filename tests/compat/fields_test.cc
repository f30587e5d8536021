// The place, type and default of each field that 1.1.0 added.
// Only ever add to this file: it stands for programs that were written against a release.

#include "compat/fields.h"

#include <gtest/gtest.h>

#include <chrono>
#include <concepts>
#include <type_traits>

#include "bellows/config/config.h"
#include "bellows/control/journal.h"
#include "bellows/control/limit_schedule.h"
#include "bellows/control/load_tracker.h"
#include "bellows/control/plan.h"
#include "bellows/control/pool_options.h"
#include "bellows/control/quota.h"
#include "bellows/fleet/fleet.h"
#include "bellows/model/decision.h"
#include "bellows/model/objective.h"
#include "bellows/model/proposal.h"
#include "bellows/model/snapshot.h"
#include "bellows/rules/fair_share.h"
#include "bellows/rules/time_window.h"
#include "bellows/sim/score.h"
#include "bellows/sim/simulator.h"
#include "bellows/sim/trace.h"
#include "bellows/strategy/adaptive.h"
#include "bellows/strategy/burst.h"
#include "bellows/strategy/context.h"
#include "bellows/testing/journal_replay.h"

#ifdef BELLOWS_WITH_KUBERNETES
#include "bellows/adapters/kubernetes/hpa.h"
#endif

namespace compat::fields {

using namespace bellows;
using namespace std::chrono_literals;
using bellows::testing::JournalReplay;
using bellows::testing::JournalSpan;

static_assert(std::is_same_v<AnyPoolAccessor, std::variant<std::shared_ptr<PoolAccessor>,
                                                           std::shared_ptr<InstancePoolAccessor>>>);
static_assert(std::is_same_v<JournalSpan::Bound, std::variant<WallTime, Duration>>);
static_assert(std::is_same_v<Quota::Wake, std::function<void(std::string_view)>>);
static_assert(std::regular<ObjectiveStatus> && std::regular<QuotaStatus>);
static_assert(std::regular<QuotaShare> && std::regular<QuotaClaim>);

TEST(CompatFields, OfSnapshots) {
  Fields instance(&Instance::signals);
  EXPECT_EQ(instance.Next<Duration>(&Instance::age), 0s);
  EXPECT_EQ(instance.Next<std::string>(&Instance::zone), "");
  EXPECT_FALSE(instance.Next<bool>(&Instance::evicting));

  Fields totals(&LoadTotals::queued_time);
  EXPECT_EQ(totals.Next<std::int64_t>(&LoadTotals::abandoned), 0);

  Fields load(&Load::age);
  EXPECT_EQ(load.Next<std::optional<int>>(&Load::busy_instances), std::nullopt);
  EXPECT_FALSE(load.Next<bool>(&Load::queue_only));

  Fields snapshot(&Snapshot::version);
  EXPECT_FALSE(snapshot.Next<bool>(&Snapshot::shows_every_resize));
  EXPECT_EQ(snapshot.Next<std::optional<int>>(&Snapshot::ceiling_instances), std::nullopt);

  Fields status(&InstanceStatus::idle_for);
  EXPECT_FALSE(status.Next<bool>(&InstanceStatus::in_reserve));
}

TEST(CompatFields, OfDecisions) {
  Fields<ObjectiveStatus> objective;
  EXPECT_EQ(objective.Next<std::optional<double>>(&ObjectiveStatus::forecast_slots), std::nullopt);
  EXPECT_EQ(objective.Next<std::optional<double>>(&ObjectiveStatus::late_share), std::nullopt);
  EXPECT_EQ(objective.Next<std::optional<double>>(&ObjectiveStatus::budget_left), std::nullopt);
  EXPECT_FALSE(objective.Next<bool>(&ObjectiveStatus::out_of_reach));

  Fields<QuotaStatus> quota;
  EXPECT_EQ(quota.Next<std::int64_t>(&QuotaStatus::limit), 0);
  EXPECT_EQ(quota.Next<std::int64_t>(&QuotaStatus::used), 0);
  EXPECT_EQ(quota.Next<std::int64_t>(&QuotaStatus::granted), 0);
  EXPECT_EQ(quota.Next<int>(&QuotaStatus::other_pools), 0);
  EXPECT_EQ(quota.Next<int>(&QuotaStatus::unseen_pools), 0);
  EXPECT_FALSE(quota.Next<bool>(&QuotaStatus::waiting));

  Fields proposal(&Proposal::victims);
  EXPECT_EQ(proposal.Next<std::optional<ObjectiveStatus>>(&Proposal::objective), std::nullopt);
  EXPECT_EQ(proposal.Next<int>(&Proposal::floor_instances), 0);

  Fields decision(&Decision::dry_run);
  EXPECT_EQ(decision.Next<std::optional<ObjectiveStatus>>(&Decision::objective), std::nullopt);
  EXPECT_EQ(decision.Next<std::optional<int>>(&Decision::uncapped_instances), std::nullopt);
  EXPECT_EQ(decision.Next<ShortName>(&Decision::ceiling_window).view(), "");
  EXPECT_EQ(decision.Next<std::optional<QuotaStatus>>(&Decision::quota), std::nullopt);

  Fields status(&PoolStatus::rival_controller);
  EXPECT_EQ(status.Next<int>(&PoolStatus::broken_instances), 0);
  EXPECT_FALSE(status.Next<bool>(&PoolStatus::stalled));

  Fields plan(&Plan::events);
  EXPECT_EQ(plan.Next<std::optional<std::string>>(&Plan::strategy_error), std::nullopt);
}

TEST(CompatFields, OfStrategies) {
  Fields context(&Context::instances);
  EXPECT_EQ(context.Next<Duration>(&Context::interval), 0s);
  EXPECT_EQ(context.Next<int>(&Context::overdue_instances), 0);
  EXPECT_FALSE(context.Next<bool>(&Context::totals_in_doubt));
  EXPECT_FALSE(context.Next<bool>(&Context::held_back));

  Fields adaptive(&AdaptiveOptions::boot_time);
  EXPECT_EQ(adaptive.Next<ShortName>(&AdaptiveOptions::time_zone).view(), "UTC");

  Fields burst(&BurstOptions::activation_instances);
  EXPECT_EQ(burst.Next<double>(&BurstOptions::shrink_tolerance), 0);

  Fields window(&TimeWindow::except_dates);
  EXPECT_TRUE(window.Next<std::vector<std::chrono::day>>(&TimeWindow::days_of_month).empty());
}

TEST(CompatFields, OfPools) {
  Fields pool(&PoolOptions::launch_id_seed);
  EXPECT_EQ(pool.Next<std::optional<Duration>>(&PoolOptions::unready_timeout), 5min);
  EXPECT_FALSE(pool.Next<bool>(&PoolOptions::ephemeral_instances));
  EXPECT_TRUE(pool.Next<bool>(&PoolOptions::stall_guard));
  EXPECT_FALSE(pool.Next<bool>(&PoolOptions::keep_drains_on_stop));
  EXPECT_EQ(pool.Next<LimitSchedule>(&PoolOptions::ceiling).windows.size(), 0U);
  EXPECT_FALSE(pool.Next<Shared<Quota>>(&PoolOptions::quota));
  EXPECT_EQ(pool.Next<QuotaShare>(&PoolOptions::share), QuotaShare());
  EXPECT_EQ(pool.Next<std::optional<Duration>>(&PoolOptions::max_instance_age), std::nullopt);
  EXPECT_EQ(pool.Next<std::optional<Duration>>(&PoolOptions::billing_period), std::nullopt);
  EXPECT_FALSE(pool.Next<Shared<Journal>>(&PoolOptions::journal));

  Fields config(&Config::keys);
  EXPECT_TRUE(config.Next<std::vector<std::string>>(&Config::warnings).empty());

  Fields<LoadTrackerOptions> tracker;
  EXPECT_EQ(tracker.Next<Duration>(&LoadTrackerOptions::late_after), 10s);
  EXPECT_FALSE(tracker.Next<std::function<Time()>>(&LoadTrackerOptions::clock));
}

TEST(CompatFields, OfLimits) {
  Fields<LimitWindow> window;
  EXPECT_EQ(window.Next<std::string>(&LimitWindow::name), "");
  EXPECT_EQ(window.Next<TimeWindow>(&LimitWindow::when).end, TimeWindow().end);
  EXPECT_EQ(window.Next<std::int64_t>(&LimitWindow::limit), 0);

  Fields<LimitSchedule> schedule;
  EXPECT_EQ(schedule.Next<std::string>(&LimitSchedule::time_zone), "UTC");
  EXPECT_TRUE(schedule.Next<std::vector<LimitWindow>>(&LimitSchedule::windows).empty());

  Fields<QuotaOptions> quota;
  EXPECT_EQ(quota.Next<std::optional<std::int64_t>>(&QuotaOptions::limit), std::nullopt);
  EXPECT_EQ(quota.Next<LimitSchedule>(&QuotaOptions::schedule).windows.size(), 0U);

  Fields<QuotaShare> share;
  EXPECT_EQ(share.Next<std::int64_t>(&QuotaShare::instance_cost), 1);
  EXPECT_EQ(share.Next<int>(&QuotaShare::guaranteed_instances), 0);
  EXPECT_EQ(share.Next<int>(&QuotaShare::priority), 0);
  EXPECT_EQ(share.Next<int>(&QuotaShare::weight), 1);

  Fields<QuotaClaim> claim;
  EXPECT_EQ(claim.Next<int>(&QuotaClaim::wanted_instances), 0);
  EXPECT_EQ(claim.Next<int>(&QuotaClaim::kept_instances), 0);
  EXPECT_EQ(claim.Next<int>(&QuotaClaim::current_instances), 0);
  EXPECT_EQ(claim.Next<QuotaShare>(&QuotaClaim::share), QuotaShare());
}

TEST(CompatFields, OfFleets) {
  using MakePool = std::function<absl::StatusOr<AnyPoolAccessor>(const PoolOptions&, Keys&)>;
  Fields<FleetOptions> fleet;
  EXPECT_FALSE(fleet.Next<MakePool>(&FleetOptions::make_pool));
  EXPECT_EQ(fleet.Next<std::filesystem::path>(&FleetOptions::state_folder), "");
  EXPECT_EQ(fleet.Next<Duration>(&FleetOptions::save_interval), 1min);
  EXPECT_EQ(fleet.Next<std::shared_ptr<MetricsSink>>(&FleetOptions::sink), nullptr);
  EXPECT_FALSE(fleet.Next<std::function<void(Keys&)>>(&FleetOptions::declare_host_keys));
  EXPECT_EQ(fleet.Next<StrategyRegistry>(&FleetOptions::registry).entries().size(),
            StrategyRegistry().entries().size());
  EXPECT_FALSE(fleet.Next<std::function<void(std::string_view)>>(&FleetOptions::on_retired));
  EXPECT_EQ(fleet.Next<std::shared_ptr<Journal>>(&FleetOptions::journal), nullptr);
}

TEST(CompatFields, OfJournals) {
  Fields<JournalOptions> options;
  EXPECT_EQ(options.Next<std::filesystem::path>(&JournalOptions::path), "");
  EXPECT_EQ(options.Next<std::int64_t>(&JournalOptions::max_bytes), 1 << 30);
  EXPECT_EQ(options.Next<std::optional<std::int64_t>>(&JournalOptions::file_bytes), std::nullopt);

  Fields<JournalSpan> span;
  EXPECT_EQ(span.Next<std::string>(&JournalSpan::pool), "");
  EXPECT_EQ(span.Next<std::optional<JournalSpan::Bound>>(&JournalSpan::from), std::nullopt);
  EXPECT_EQ(span.Next<std::optional<JournalSpan::Bound>>(&JournalSpan::until), std::nullopt);

  Fields<JournalReplay> replay;
  EXPECT_EQ(replay.Next<absl::Status>(&JournalReplay::status), absl::OkStatus());
  EXPECT_EQ(replay.Next<std::int64_t>(&JournalReplay::rounds), 0);
  EXPECT_EQ(replay.Next<std::int64_t>(&JournalReplay::differing), 0);
  EXPECT_EQ(replay.Next<std::int64_t>(&JournalReplay::skipped), 0);
  EXPECT_EQ(replay.Next<std::string>(&JournalReplay::first_difference), "");
  EXPECT_TRUE(replay.Next<std::vector<std::string>>(&JournalReplay::warnings).empty());
}

TEST(CompatFields, OfSimulations) {
  Fields options(&sim::Options::on_round);
  EXPECT_EQ(options.Next<PoolKind>(&sim::Options::pool_kind), PoolKind::kCount);
  EXPECT_EQ(options.Next<sim::LoadDetail>(&sim::Options::load_detail), sim::LoadDetail::kFull);
  EXPECT_EQ(options.Next<sim::Millis>(&sim::Options::metric_lag), 0s);
  EXPECT_EQ(options.Next<double>(&sim::Options::boot_spread), 0);
  EXPECT_EQ(options.Next<double>(&sim::Options::failed_launch_share), 0);
  EXPECT_EQ(options.Next<std::uint64_t>(&sim::Options::seed), 1U);
  EXPECT_EQ(options.Next<sim::Millis>(&sim::Options::metric_window), 0s);

  Fields score(&sim::Score::waits);
  EXPECT_EQ(score.Next<std::int64_t>(&sim::Score::cut_jobs), 0);

  Fields reading(&sim::TraceOptions::keep_time_origin);
  EXPECT_EQ(reading.Next<std::optional<sim::SeriesValues>>(&sim::TraceOptions::values),
            std::nullopt);

  Fields trace(&sim::Trace::warnings);
  EXPECT_EQ(trace.Next<std::string>(&sim::Trace::summary), "");
}

TEST(CompatFields, AdaptiveOptionsOwnTheirZone) {
  std::string zone = "America/Argentina/Buenos_Aires";
  const AdaptiveOptions options = {.time_zone = zone};
  zone.assign(zone.size(), '?');
  EXPECT_EQ(Adaptive(options)->Check(), absl::OkStatus());
}

#ifdef BELLOWS_WITH_KUBERNETES
TEST(CompatFields, OfAutoscalers) {
  using kubernetes::Autoscaler;
  Fields<Autoscaler> autoscaler;
  EXPECT_EQ(autoscaler.Next<std::string>(&Autoscaler::name), "");
  EXPECT_EQ(autoscaler.Next<std::string>(&Autoscaler::namespace_name), "");
  EXPECT_EQ(autoscaler.Next<kubernetes::Hpa::Workload>(&Autoscaler::workload).name, "");
  EXPECT_TRUE(BuildConfig(autoscaler.Next<Settings>(&Autoscaler::settings)).ok());
  EXPECT_TRUE(autoscaler.Next<std::vector<std::string>>(&Autoscaler::notes).empty());
}
#endif

}  // namespace compat::fields
