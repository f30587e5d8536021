// The real Controller on a hostile host, under the referee's eye. Each phase of a simulation drives
// the same one.

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bellows/control/controller.h"
#include "faults/catalog.h"
#include "faults/hostile_host.h"
#include "faults/simulation.h"

namespace bellows::faults {

struct EventsOfRound final : MetricsSink {
  void OnEvent(std::string_view /*pool*/, const Event& event) override { events.push_back(event); }

  std::vector<Event> events;
};

struct Run {
  explicit Run(const Scenario& chosen);

  bool foul() const { return outcome.foul || referee.foul(); }
  void Require(bool condition, std::string_view rule, std::string_view detail = {});
  void Expect(const absl::Status& status) { Require(status.ok(), status.ToString()); }
  void Note(std::string_view what);

  StrategyPtr MakeStrategy() const;
  // A new process, with the options as they now are.
  void Start();
  void Crash();
  std::string Save();
  // A crash, and a new process with the state as of the crash.
  void Resume(Duration downtime = {});

  // Lets the usual time between rounds pass.
  void Wait();
  Decision Round();
  // Runs rounds until the pool is what steady work calls for, and stays so.
  void AwaitRest();

  const Scenario scenario;
  Dice dice;
  const Contender& contender;
  World world;
  PoolOptions options;
  Orders orders;
  Referee referee;
  std::shared_ptr<HostileHost> host;
  std::shared_ptr<EventsOfRound> sink = std::make_shared<EventsOfRound>();
  std::unique_ptr<Controller> controller;
  // The contender runs inside two more combinators, which change none of its sizes.
  bool edited = false;

  Duration steady_offset{};
  // Midnight UTC on Monday 5 January 2026.
  Duration wall_offset = std::chrono::seconds(1'767'571'200);
  bool wall_missing = false;
  std::optional<int> crash_after_calls;
  Outcome outcome;

 private:
  void Log(Time began, const Decision& decision);

  std::string entry_;
};

}  // namespace bellows::faults
