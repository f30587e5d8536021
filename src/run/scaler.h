// Runs a file's pools as a fleet while this copy is in charge, and keeps their state.
//
// A new file or a new term gets a new fleet, which takes over by saved state. Fleet::Reload() would
// drain a pool whose section has gone, and only a pool that has had no round can be restored.
// Threads: one at a time.

#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "bellows/fleet/fleet.h"
#include "run/board.h"
#include "run/cluster.h"
#include "run/state_store.h"
#include "run/workload_pool.h"

namespace bellows::run {

class Scaler {
 public:
  // `lease` is empty, and `journal` null, if there is none.
  Scaler(Cluster cluster, const std::string& lease, std::shared_ptr<Journal> journal,
         std::shared_ptr<Board> board);

  // On an error nothing changes. Otherwise Tend() puts it in force.
  absl::Status Load(const Settings& settings);
  // Call it often. It follows the election, and fetches and saves state for a moment at a time.
  void Tend();
  // Ends the rounds, and saves.
  void Finish();

 private:
  using Pools = std::map<std::string, std::shared_ptr<WorkloadPool>>;
  using States = std::map<std::string, std::string>;

  void FollowElection();
  bool FetchStates(Time until);
  void FetchAgain(const std::string& name);
  absl::Status StartFleet();
  void Restore(const std::string& name, const std::string& state);
  States StopFleet();
  void NoteFirstRounds();
  absl::Status Save(const std::string& name, const absl::StatusOr<std::string>& state);

  const Cluster cluster_;
  const std::shared_ptr<Journal> journal_;
  const std::shared_ptr<Board> board_;
  // Unset without a lease.
  std::optional<StateStore> store_;

  // The latest good file.
  Settings settings_;
  Pools wanted_;
  bool fleet_is_outdated_ = true;
  // The start of the term in which this copy is in charge.
  std::optional<Time> term_;
  // For the pools of the next fleet. Only the lack of a right leaves a failure here.
  std::map<std::string, absl::StatusOr<std::string>> fetched_;
  Time next_try_{};

  std::unique_ptr<Fleet> fleet_;
  Pools running_;
  // Those whose state tells their size, since they were restored or observed. No other is saved.
  std::set<std::string> known_;
  // Those that this fleet has yet to observe.
  std::set<std::string> unseen_;
  // Those whose stored state may not be read, and so must not be replaced.
  std::map<std::string, absl::Status> unreadable_;
};

}  // namespace bellows::run
