#include "run/scaler.h"

#include <fmt/core.h>

#include <chrono>
#include <utility>

#include "base/status.h"
#include "base/text.h"
#include "bellows/model/explain.h"
#include "control/limits/quota_ledger.h"
#include "run/log.h"

namespace bellows::run {
namespace {

using Clock = std::chrono::steady_clock;

constexpr const char* kStateTopic = "saved state";
// Signals wait for Tend(), so it leaves the rest of a long job to the next call.
constexpr std::chrono::milliseconds kTendingTime{200};
constexpr std::chrono::seconds kPauseAfterFailure{2};
// Well within the 30 s that Kubernetes gives a pod to end.
constexpr std::chrono::seconds kLastSavesTime{10};

}  // namespace

Scaler::Scaler(Cluster cluster, const std::string& lease, std::shared_ptr<Journal> journal,
               std::shared_ptr<Board> board)
    : cluster_(std::move(cluster)), journal_(std::move(journal)), board_(std::move(board)) {
  if (!lease.empty()) store_.emplace(cluster_.api, lease);
}

absl::Status Scaler::Load(const Settings& settings) {
  ASSIGN_OR_RETURN(RunFile file, ReadRunFile(settings, cluster_.api.namespace_name()));
  PrometheusServers servers;
  Pools pools;
  for (const auto& [name, spec] : file.pools) {
    // An accessor follows counters and knows whose zero it sees, so it is kept where it can be.
    const auto old = wanted_.find(name);
    if (old != wanted_.end() && old->second->spec().fingerprint == spec.fingerprint) {
      pools.insert(*old);
      continue;
    }
    const auto note = [board = board_, pool = name](const Problem& problem) {
      board->NoteProblem(pool, problem);
    };
    const WorkloadPool* const predecessor = old != wanted_.end() ? old->second.get() : nullptr;
    ASSIGN_OR_RETURN(pools[name], WorkloadPool::Create(spec, cluster_, servers, note, predecessor));
  }
  for (const std::string& warning : file.fleet.warnings) Log(Level::kWarning, warning);
  settings_ = std::move(file.settings);
  wanted_ = std::move(pools);
  fleet_is_outdated_ = true;
  return absl::OkStatus();
}

void Scaler::Tend() {
  const Time until = Clock::now() + kTendingTime;
  FollowElection();
  if (!term_) return;
  NoteFirstRounds();
  if (fleet_is_outdated_ && Clock::now() >= next_try_ && FetchStates(until)) {
    const absl::Status started = StartFleet();
    fleet_is_outdated_ = !started.ok();
    if (!started.ok()) {
      Log(Level::kError, "cannot start the pools: " + std::string(started.message()));
      next_try_ = Clock::now() + kPauseAfterFailure;
    }
  }
  if (!store_) return;
  for (const auto& [name, pool] : running_) {
    if (Clock::now() > until) break;
    if (!pool->TakeSaveIsDue()) continue;
    unreadable_.contains(name) ? FetchAgain(name)
                               : Save(name, fleet_->Find(name)->Save()).IgnoreError();
  }
}

void Scaler::FollowElection() {
  std::optional<Time> term = Time();
  if (cluster_.election) {
    const std::optional<kubernetes::Term> held = cluster_.election->term();
    term = held ? std::optional(held->since) : std::nullopt;
  }
  if (term == term_) return;
  if (term_) Log(Level::kWarning, "this copy no longer leads");
  // Another copy may have led meanwhile, and the cluster has what it learnt.
  StopFleet();
  board_->SetPools({});
  fetched_.clear();
  unreadable_.clear();
  fleet_is_outdated_ = true;
  term_ = term;
  if (term_ && cluster_.election) Log(Level::kInfo, "this copy leads");
}

// Whether every pool that is new to this copy has its state.
bool Scaler::FetchStates(Time until) {
  if (!store_) return true;
  for (const auto& [name, pool] : wanted_) {
    if (running_.contains(name) || fetched_.contains(name)) continue;
    if (Clock::now() > until) return false;
    absl::StatusOr<std::string> state = store_->Fetch(name);
    if (!state.ok() && !absl::IsPermissionDenied(state.status())) {
      Log(Level::kWarning, "waiting for saved state: " + std::string(state.status().message()));
      next_try_ = Clock::now() + kPauseAfterFailure;
      return false;
    }
    fetched_.emplace(name, std::move(state));
  }
  return true;
}

// The right may be granted later, and what was learnt before is then worth a new fleet.
void Scaler::FetchAgain(const std::string& name) {
  absl::StatusOr<std::string> state = store_->Fetch(name);
  if (!state.ok()) return;
  fetched_[name] = std::move(state);
  fleet_is_outdated_ = true;
}

absl::Status Scaler::StartFleet() {
  const auto accessor_of = [this](const PoolOptions& options, Keys& /*keys*/) -> AnyPoolAccessor {
    const std::shared_ptr<WorkloadPool>& pool = wanted_.at(options.name);
    pool->set_interval(options.interval);
    return pool;
  };
  ASSIGN_OR_RETURN(std::unique_ptr<Fleet> fleet,
                   Fleet::Create(settings_, {.make_pool = accessor_of,
                                             .sink = board_,
                                             .declare_host_keys = DeclareHostKeys,
                                             .journal = journal_}));
  States states = StopFleet();
  fleet_ = std::move(fleet);
  running_ = wanted_;
  std::map<std::string, std::string> workloads;
  int dry_runs = 0;
  for (const auto& [name, pool] : running_) {
    workloads[name] = pool->spec().WorkloadText();
    dry_runs += pool->spec().dry_run ? 1 : 0;
    unseen_.insert(name);
  }
  board_->SetPools(workloads);
  for (auto& [name, state] : std::exchange(fetched_, {})) {
    if (state.ok()) {
      unreadable_.erase(name);
      if (!state->empty()) states[name] = *std::move(state);
    } else {
      unreadable_[name] = internal::Prefixed("it is neither read nor saved", state.status());
    }
  }
  for (const auto& [name, why] : unreadable_) board_->NoteProblem(name, {kStateTopic, why});
  for (const auto& [name, state] : states) Restore(name, state);

  Log(Level::kInfo, fmt::format("pools: {}, of which dry runs: {}, with saved state: {}",
                                running_.size(), dry_runs, known_.size()));
  RETURN_IF_ERROR(fleet_->Start());
  for (const auto& [name, pool] : running_) RETURN_IF_ERROR(fleet_->Wake(name));
  return absl::OkStatus();
}

void Scaler::Restore(const std::string& name, const std::string& state) {
  if (state.empty() || !running_.contains(name)) return;
  const absl::Status restored = fleet_->Find(name)->Restore(state);
  if (restored.ok()) {
    known_.insert(name);
    return;
  }
  const absl::Status kept = store_ ? store_->SetAside(name, state) : absl::OkStatus();
  Log(Level::kWarning,
      internal::Printable(fmt::format(
          "pool {} starts cold: {}{}", name, std::string(restored.message()),
          kept.ok() ? "" : "; it cannot be set aside: " + std::string(kept.message()))));
}

// Returns the state of the pools that have any worth keeping.
Scaler::States Scaler::StopFleet() {
  States states;
  if (!fleet_) return states;
  std::map<std::string, std::shared_ptr<Controller>> controllers;
  for (const auto& [name, pool] : running_) controllers[name] = fleet_->Find(name);
  fleet_->Stop().IgnoreError();
  for (const auto& [name, controller] : controllers) {
    const std::optional<RoundReport> report = controller->last_report();
    const bool observed = report && report->decision.cause.reason != Reason::kError;
    if (observed || known_.contains(name)) states[name] = controller->Save().value_or("");
  }
  controllers.clear();
  fleet_.reset();
  running_.clear();
  known_.clear();
  unseen_.clear();
  return states;
}

// Until it is observed, a pool counts against the quota with its maximum. One whose rounds fail
// must not keep the others from growing, if its size is known all the same.
void Scaler::NoteFirstRounds() {
  std::erase_if(unseen_, [&](const std::string& name) {
    const std::shared_ptr<Controller> controller = fleet_->Find(name);
    const std::optional<RoundReport> report = controller->last_report();
    if (!report) return false;
    if (report->decision.cause.reason != Reason::kError) {
      known_.insert(name);
      return true;
    }
    if (known_.contains(name) || absl::IsNotFound(report->error)) {
      internal::QuotaLedger::Of(*controller->options().quota).PresumeRecalled(name);
    }
    return false;
  });
}

absl::Status Scaler::Save(const std::string& name, const absl::StatusOr<std::string>& state) {
  const std::optional<kubernetes::Term> term = cluster_.election->term();
  if (!term || term->since != term_) return absl::AbortedError("this copy no longer leads");
  if (unreadable_.contains(name)) return absl::OkStatus();
  absl::Status saved = state.ok() ? store_->Save(name, *state, term->until) : state.status();
  board_->NoteProblem(name, {kStateTopic, internal::Prefixed("it is not saved", saved)});
  return saved;
}

void Scaler::Finish() {
  const States states = StopFleet();
  if (!store_) return;
  const Time until = Clock::now() + kLastSavesTime;
  std::size_t unsaved = states.size();
  for (const auto& [name, state] : states) {
    if (Clock::now() < until && !state.empty() && Save(name, state).ok()) --unsaved;
  }
  if (unsaved > 0) Log(Level::kWarning, fmt::format("pools whose state is not saved: {}", unsaved));
}

}  // namespace bellows::run
