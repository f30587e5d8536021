#include "faults/simulation.h"

#include <fmt/core.h>

#include <memory>
#include <utility>

#include "bellows/control/controller.h"
#include "bellows/model/explain.h"
#include "faults/catalog.h"
#include "faults/hostile_host.h"
#include "faults/meddling.h"
#include "faults/setting.h"

namespace bellows::faults {
namespace {

using namespace std::chrono_literals;

// Midnight UTC on Monday 5 January 2026.
constexpr Duration kWallOrigin = 1'767'571'200s;

// Pools of instances have more that can go wrong, so they get two seeds in three.
PoolKind KindOf(std::uint64_t seed) {
  return seed / Contenders().size() % 3 == 2 ? PoolKind::kCount : PoolKind::kInstances;
}

class Simulation {
 public:
  explicit Simulation(const Scenario& scenario)
      : scenario_(scenario),
        dice_(scenario.seed),
        contender_(&Contenders()[scenario.seed % Contenders().size()]),
        world_(RollHabits(KindOf(scenario.seed), dice_), dice_),
        options_(RollOptions(world_.habits, dice_)),
        referee_(world_, options_, orders_),
        host_(std::make_shared<HostileHost>(world_, referee_, orders_)),
        harshness_(dice_.OneOf({0.3, 1.0, 1.0, 3.0})) {
    options_.launch_id_seed = 0;
    world_.mean_job = dice_.OneOf({5s, 60s, 300s});
    orders_.data_floor_instances = 1;
    host_->signals_on_instances = dice_.Chance(0.3);
    if (scenario.keep_log) host_->log = &entry_;
    if (contender_->name.find("schedule") != std::string_view::npos) {
      world_.habits.has_wall_clock = true;
    }
  }

  Outcome Run() {
    outcome_.setting = fmt::format("{} on {}", contender_->name, Summary(world_.habits));
    Start();
    while (outcome_.rounds < scenario_.storm_rounds && !foul()) {
      Disturb();
      RunRound();
    }
    if (!foul()) AwaitRest();
    if (!outcome_.foul) outcome_.foul = referee_.foul();
    outcome_.changes_asked = host_->changes_asked;
    outcome_.failed_calls = host_->faults;
    outcome_.setting += "; at the end " + Summary(options_);
    Crash();
    return std::move(outcome_);
  }

 private:
  struct Backup {
    std::string state;
    std::vector<Machine> machines;
  };

  bool foul() const { return outcome_.foul || referee_.foul(); }
  bool Happens(double share) { return dice_.Chance(share * harshness_); }

  void Note(std::string_view what) {
    if (scenario_.keep_log) entry_ += fmt::format("    * {}\n", what);
  }

  void Expect(const absl::Status& status) {
    if (!status.ok() && !outcome_.foul) outcome_.foul = status.ToString();
  }

  std::string Save() {
    absl::StatusOr<std::string> state = controller_->Save();
    Expect(state.status());
    return std::move(state).value_or("");
  }

  void Start() {
    const auto create = [&](auto pool) {
      return Controller::Create(options_, contender_->make(), std::move(pool)).value();
    };
    controller_ = world_.habits.kind == PoolKind::kCount
                      ? create(std::shared_ptr<PoolAccessor>(host_))
                      : create(std::shared_ptr<InstancePoolAccessor>(host_));
    if (orders_.paused_by_call) controller_->Pause();
  }

  // Its destructor takes back drains, which a process that dies does not.
  void Crash() {
    host_->calls_until_crash = 0;
    controller_.reset();
    host_->calls_until_crash.reset();
  }

  void Restart() {
    ++outcome_.restarts;
    const bool died_in_round = host_->calls_until_crash.has_value();
    if (!died_in_round && dice_.Chance(0.4)) {
      Note("a clean stop");
      controller_->Stop();
    }
    const bool up_to_date = !died_in_round && dice_.Chance(0.5);
    if (up_to_date) backup_ = Backup{Save(), world_.machines};
    Crash();
    // From older state, only draining_for tells one drain from an earlier one.
    if (!up_to_date && (!world_.habits.reports_draining_for || dice_.Chance(0.4))) backup_.reset();
    if (!up_to_date) {
      // A host that is about to lift a bar may not show a newcomer the instance as draining.
      world_.HurryBars();
      referee_.OnMemoryLoss(backup_ ? backup_->machines : std::vector<Machine>());
    }
    world_.Advance(dice_.UpTo(dice_.Chance(0.2) ? 20min : 10s));
    if (scenario_.clock_jumps && dice_.Chance(0.3)) Jump(steady_offset_);
    ++*options_.launch_id_seed;
    Start();
    if (backup_) Expect(controller_->Restore(backup_->state));
    Note(!backup_     ? "a restart without state"
         : up_to_date ? "a restart with state"
                      : "a restart with older state");
  }

  void Jump(Duration& offset) {
    Duration jump = dice_.UpTo(dice_.Chance(0.5) ? 30s : 48h);
    if (dice_.Chance(0.5)) jump = -jump;
    offset += jump;
    // Waiting out a late call is no defence against a clock that skips the wait.
    world_.HurryBars();
    referee_.OnClockJump(jump);
    Note("a clock jumps");
  }

  void Update() {
    RollUpdate(options_, dice_);
    const bool new_strategy = dice_.Chance(0.2);
    Expect(controller_->Update(options_, new_strategy ? contender_->make() : nullptr));
    if (scenario_.keep_log) Note("an update to " + Summary(options_));
  }

  void SetPausedByCall(bool paused) {
    orders_.paused_by_call = paused;
    paused ? controller_->Pause() : controller_->Resume();
  }

  // Each of these lasts for a spell of rounds.
  void ChangeConditions() {
    const auto spell = [&](bool on, double share) {
      return on ? !dice_.Chance(0.25) : Happens(share);
    };
    if (dice_.Chance(0.03)) host_->fault_share = dice_.OneOf({0.0, 0.1, 0.1, 0.3, 0.6, 1.0});
    if (!spell(host_->spoil != Spoil::kNone, 0.02)) {
      host_->spoil = Spoil::kNone;
    } else if (host_->spoil == Spoil::kNone) {
      host_->spoil = static_cast<Spoil>(dice_.Between(1, 5));
    }
    if (!spell(orders_.paused != Paused::kNo, 0.005)) {
      orders_.paused = Paused::kNo;
    } else if (orders_.paused == Paused::kNo) {
      orders_.paused = static_cast<Paused>(dice_.Between(1, 3));
    }
    const bool paused = spell(orders_.paused_by_call, 0.003);
    if (paused != orders_.paused_by_call) SetPausedByCall(paused);
    orders_.standby = spell(orders_.standby, 0.002);
    orders_.unsettled = spell(orders_.unsettled, 0.005);
    wall_missing_ = spell(wall_missing_, 0.003) && !contender_->reads_pool;
    if (dice_.Chance(0.02)) {
      const int floor = dice_.OneOf({-1, 0, 0, 0, 1, 1, 3, 6});
      orders_.data_floor_instances = floor < 0 ? std::nullopt : std::optional(floor);
    }
    if (dice_.Chance(0.08)) {
      const int most = 12 * world_.habits.slots_per_instance;
      world_.demand_jobs = dice_.Chance(0.25) ? 0 : dice_.Between(1, most);
    }
  }

  void Disturb() {
    if (host_->calls_until_crash || Happens(0.004)) Restart();
    if (dice_.Chance(0.01)) backup_ = Backup{Save(), world_.machines};
    if (Happens(0.01)) Update();
    ChangeConditions();
    if (Happens(0.04)) Note(Meddle(world_));
    if (scenario_.clock_jumps && Happens(0.005)) {
      Jump(dice_.Chance(0.5) ? steady_offset_ : wall_offset_);
    }
    // A stall, a round straight after the last, or the usual jitter.
    const Duration step = Happens(0.003)  ? dice_.UpTo(30min)
                          : Happens(0.02) ? dice_.UpTo(2ms) - 1ms
                                          : options_.interval + dice_.UpTo(1s);
    world_.Advance(step);
    if (Happens(0.002)) crash_after_calls_ = dice_.Between(1, 4);
  }

  void RunRound() {
    if (scenario_.restore_every_round) {
      const std::string state = Save();
      Crash();
      Start();
      Expect(controller_->Restore(state));
    }
    LandLaunches(world_);
    referee_.ForgetTheGone();
    orders_.blind = contender_->reads_pool
                        ? host_->spoil >= Spoil::kMissing && host_->spoil <= Spoil::kNotANumber
                        : wall_missing_;
    Now now = {.steady = world_.now + steady_offset_};
    if (world_.habits.has_wall_clock && !wall_missing_) {
      now.wall = WallTime(world_.now.time_since_epoch() + wall_offset_);
    }
    const Time began = world_.now;
    host_->calls_until_crash = std::exchange(crash_after_calls_, std::nullopt);
    referee_.BeginRound();
    const Decision decision = controller_->Tick(now);
    referee_.EndRound(host_->calls_until_crash ? std::nullopt : std::optional(decision));
    ++outcome_.rounds;
    if (scenario_.keep_log) Log(began, decision);
  }

  void Log(Time began, const Decision& decision) {
    const bool failed = decision.cause.reason == Reason::kError;
    const PoolStatus status = failed ? PoolStatus{} : controller_->last_report()->status;
    outcome_.log.push_back(fmt::format(
        "  round {} at {:.3f}s, data floor {}\n{}    => {} (failures {}, backlog {}s{}{})\n",
        outcome_.rounds, Seconds(began.time_since_epoch()).count(),
        orders_.data_floor_instances.value_or(-1), std::exchange(entry_, ""),
        failed ? "failed" : Explain(decision), status.launch_failures, status.backlog_age / 1s,
        status.floor_unreachable ? ", floor unreachable" : "",
        status.rival_controller ? ", rival" : ""));
  }

  void AwaitRest() {
    if (host_->calls_until_crash) Restart();
    Note("the faults stop");
    host_->fault_share = 0;
    host_->slow = false;
    host_->spoil = Spoil::kNone;
    wall_missing_ = false;
    orders_ = {.data_floor_instances = orders_.data_floor_instances.value_or(1)};
    SetPausedByCall(false);
    options_.paused = Paused::kNo;
    options_.dry_run = false;
    Expect(controller_->Update(options_));

    const Time deadline = world_.now + contender_->settles_within;
    Time resting_since = world_.now;
    std::string_view unrest;
    while (!foul() && world_.now - resting_since < contender_->rest) {
      if (world_.now > deadline) outcome_.foul = fmt::format("did not converge: {}", unrest);
      SweepUnknowable(world_);
      world_.Advance(options_.interval + dice_.UpTo(1s));
      const std::int64_t changes = host_->changes_asked;
      RunRound();
      ++outcome_.calm_rounds;
      referee_.ForgetTheGone();
      const std::string_view now_unrest =
          changes == host_->changes_asked ? referee_.Unrest(*contender_) : "it keeps acting";
      if (now_unrest.empty()) continue;
      unrest = now_unrest;
      resting_since = world_.now;
    }
  }

  const Scenario scenario_;
  Dice dice_;
  const Contender* contender_;
  World world_;
  PoolOptions options_;
  Orders orders_;
  Referee referee_;
  std::shared_ptr<HostileHost> host_;
  std::unique_ptr<Controller> controller_;
  // Scales how often things go wrong.
  double harshness_;

  Duration steady_offset_{};
  Duration wall_offset_ = kWallOrigin;
  bool wall_missing_ = false;
  std::optional<int> crash_after_calls_;
  std::optional<Backup> backup_;
  std::string entry_;
  Outcome outcome_;
};

}  // namespace

std::uint64_t SeedsPerSweep() { return 3 * Contenders().size(); }

Outcome Simulate(const Scenario& scenario) { return Simulation(scenario).Run(); }

}  // namespace bellows::faults
