// A SQL gateway keeps a pool of engines for each team. Engines drain by themselves, so a pool is
// only a count. One file configures them all; this plays a Monday through on virtual time.
//
//   engine_pools examples/engine_pools.conf

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "bellows/config/config.h"
#include "bellows/control/controller.h"
#include "bellows/model/explain.h"

namespace {

using namespace std::chrono_literals;
using std::chrono::minutes;

// Stands in for the gateway's own records. A real Resize() would start and stop engines.
class EnginePool final : public bellows::PoolAccessor {
 public:
  explicit EnginePool(int slots_per_engine) : slots_per_engine_(slots_per_engine) {}

  absl::Status Observe(bellows::Snapshot& snapshot) override {
    snapshot.requested_instances = engines();
    snapshot.ready_instances = ready_engines();
    snapshot.load = {.busy_slots = queries_ - queued(), .queued = queued()};
    return absl::OkStatus();
  }

  absl::Status Resize(int instances, std::string_view /*version*/) override {
    ready_at_.resize(static_cast<std::size_t>(instances), now_ + 2min);
    return absl::OkStatus();
  }

  void SetQueries(bellows::Duration now, int queries) {
    now_ = now;
    queries_ = queries;
  }

  int engines() const { return static_cast<int>(ready_at_.size()); }
  int ready_engines() const {
    return static_cast<int>(std::count_if(ready_at_.begin(), ready_at_.end(),
                                          [&](bellows::Duration at) { return at <= now_; }));
  }
  int queued() const { return std::max(queries_ - ready_engines() * slots_per_engine_, 0); }

 private:
  int slots_per_engine_;
  bellows::Duration now_{};
  int queries_ = 0;
  std::vector<bellows::Duration> ready_at_;
};

struct Team {
  std::string name;
  // Its busiest hour needs more engines than the schedule provides.
  std::chrono::hours rush;
  int rush_queries;
  std::shared_ptr<EnginePool> pool{};
  std::unique_ptr<bellows::Controller> controller{};

  int QueriesAt(minutes time) const {
    if (time >= rush && time < rush + 1h) return rush_queries;
    if (time >= 9h && time < 18h) return 12;
    return time >= 22h ? 36 : 2;
  }
};

absl::Status Start(Team& team, bellows::Settings settings) {
  settings.Set("name", team.name);
  absl::StatusOr<bellows::Config> config = bellows::BuildConfig(settings);
  if (!config.ok()) return config.status();
  for (const std::string& warning : config->warnings) std::cerr << warning << "\n";
  team.pool = std::make_shared<EnginePool>(config->pool.slots_per_instance);
  auto controller =
      bellows::Controller::Create(config->pool, std::move(config->strategy), team.pool);
  if (!controller.ok()) return controller.status();
  team.controller = *std::move(controller);
  return absl::OkStatus();
}

// Returns the time for which queries queued.
bellows::Duration PlayMonday(Team& team) {
  // Midnight in Shanghai.
  const auto midnight = std::chrono::sys_days(std::chrono::January / 5 / 2026) - 8h;
  const bellows::Duration interval = team.controller->options().interval;
  bellows::Duration queued_for{};
  for (bellows::Duration time{}; time < 24h; time += interval) {
    const auto clock = std::chrono::floor<minutes>(time);
    team.pool->SetQueries(time, team.QueriesAt(clock));
    if (team.pool->queued() > 0) queued_for += interval;
    const bellows::Decision decision =
        team.controller->Tick({.steady = bellows::Time(time), .wall = midnight + time});
    if (decision.holds()) continue;
    std::cout << std::setfill('0') << std::setw(2) << clock / 1h << ':' << std::setw(2)
              << (clock % 1h).count() << ' ' << team.name << ": " << decision << '\n';
  }
  return queued_for;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: engine_pools CONFIG_FILE\n";
    return 2;
  }
  const absl::StatusOr<bellows::Settings> settings = bellows::Settings::FromFile(argv[1]);
  Team teams[] = {{"analytics", 11h, 60}, {"finance", 15h, 28}};
  for (Team& team : teams) {
    const absl::Status status = settings.ok() ? Start(team, *settings) : settings.status();
    if (!status.ok()) {
      std::cerr << status.message() << '\n';
      return 1;
    }
    const bellows::Duration queued_for = PlayMonday(team);
    std::cout << team.name << " ends the day with " << team.pool->ready_engines()
              << " engines; queries queued for " << queued_for / 1min << " min\n\n";
  }
  return 0;
}
