// Whether `adaptive` keeps its objective on scenarios that it was not made for: each of a table's,
// disturbed in ten ways, and the synthetic shapes.
//
//   adaptive_disturbed FOLDER      # holds scenarios.csv and its traces

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bellows/sim/scenario.h"
#include "bellows/sim/shapes.h"
#include "bellows/sim/simulator.h"
#include "bellows/sim/trace.h"
#include "bellows/strategy/adaptive.h"
#include "sim/split_mix.h"

namespace bellows::adaptive_disturbed {

using namespace std::chrono_literals;

struct Run {
  std::vector<sim::Job> jobs{};
  sim::Options options{};
  bool tell_boot_time = true;
};

void SortByArrival(std::vector<sim::Job>& jobs) {
  std::ranges::stable_sort(jobs, {}, &sim::Job::arrival);
}

// What came before the new start moves to the end.
void StartAt(Run& run, int percent) {
  if (run.jobs.empty()) return;
  const sim::Millis span = run.jobs.back().arrival + 1ms;
  for (sim::Job& job : run.jobs) job.arrival = (job.arrival + span - span * percent / 100) % span;
  SortByArrival(run.jobs);
}

void KeepAThird(Run& run) {
  internal::SplitMix random(1);
  std::erase_if(run.jobs, [&](const sim::Job& /*job*/) { return random.Next() % 3 != 0; });
}

// Each job gains two more, with the durations of others, at random before the tenth job after it.
void Triple(Run& run) {
  internal::SplitMix random(1);
  const std::size_t count = run.jobs.size();
  for (std::size_t copy = 0; copy < 2 * count; ++copy) {
    const std::size_t i = copy % count;
    const sim::Millis gap = run.jobs[std::min(i + 10, count - 1)].arrival - run.jobs[i].arrival;
    const auto delay =
        std::chrono::floor<sim::Millis>(std::min<sim::Millis>(gap, 1min) * random.Uniform());
    run.jobs.push_back({run.jobs[i].arrival + delay, run.jobs[random.Next() % count].duration});
  }
  SortByArrival(run.jobs);
  run.options.pool.max_instances *= 3;
}

struct Disturbance {
  std::string_view name;
  void (*apply)(Run&);
};

constexpr std::array<Disturbance, 10> kDisturbances = {{
    {"start at 20%", [](Run& run) { StartAt(run, 20); }},
    {"start at 70%", [](Run& run) { StartAt(run, 70); }},
    {"a third of the load", KeepAThird},
    {"three times the load", Triple},
    {"half the boot time", [](Run& run) { run.options.boot_time /= 2; }},
    {"twice the boot time", [](Run& run) { run.options.boot_time *= 2; }},
    {"boot time not given", [](Run& run) { run.tell_boot_time = false; }},
    {"one slot each",
     [](Run& run) {
       run.options.pool.max_instances *= std::exchange(run.options.pool.slots_per_instance, 1);
     }},
    {"twice the late share", [](Run& run) { run.options.objective.late_share *= 2; }},
    {"half as many late, twice the wait",
     [](Run& run) {
       run.options.objective.late_share /= 2;
       run.options.objective.wait *= 2;
     }},
}};

class Tally {
 public:
  absl::Status Add(std::string_view name, std::string_view variant, const Run& run) {
    AdaptiveOptions options = {.objective = run.options.objective};
    if (run.tell_boot_time) options.boot_time = run.options.boot_time;
    const absl::StatusOr<sim::Score> score =
        sim::Simulate(run.jobs, Adaptive(options), run.options);
    if (!score.ok()) return score.status();
    const bool possible = score->met || MetAtTheMaximum(run);
    const std::string_view miss = possible ? "MISSED" : "missed, as by the maximum size";
    fmt::print("{:<16} {:<34} cost/bound {:6.3f}  budget spent {:4.0f}%  launches {:6}  {}\n", name,
               variant, score->cost_over_bound(),
               100 * score->late_share() / options.objective.late_share, score->launches,
               score->met ? "met" : miss);
    ++runs_;
    if (possible) ++possible_;
    if (score->met) ++met_;
    return absl::OkStatus();
  }

  void Print() const {
    fmt::print("met {} of {} ({:.0f}%); a pool fixed at its maximum size also misses {}\n", met_,
               runs_, 100.0 * met_ / runs_, runs_ - possible_);
  }

 private:
  static bool MetAtTheMaximum(const Run& run) {
    const auto score = sim::Simulate(run.jobs, Fixed(run.options.pool.max_instances), run.options);
    return score.ok() && score->met;
  }

  int runs_ = 0;
  int possible_ = 0;
  int met_ = 0;
};

absl::Status RunScenarios(const std::string& folder, Tally& tally) {
  const auto scenarios = sim::LoadScenarios(folder + "/scenarios.csv");
  if (!scenarios.ok()) return scenarios.status();
  for (const sim::Scenario& scenario : *scenarios) {
    const auto trace = sim::LoadTrace(folder + "/" + scenario.file, scenario.trace);
    if (!trace.ok()) return trace.status();
    for (const Disturbance& disturbance : kDisturbances) {
      Run run = {.jobs = trace->jobs, .options = scenario.options};
      disturbance.apply(run);
      if (auto status = tally.Add(scenario.name, disturbance.name, run); !status.ok())
        return status;
    }
  }
  return absl::OkStatus();
}

absl::Status RunShapes(Tally& tally) {
  constexpr std::array<std::pair<std::string_view, sim::Shape>, 5> kShapes = {{
      {"steady", sim::Shape::kSteady},
      {"step", sim::Shape::kStep},
      {"ramp", sim::Shape::kRamp},
      {"daily", sim::Shape::kDaily},
      {"bursts", sim::Shape::kBursts},
  }};
  const sim::Options options = {
      .pool = {.min_instances = 1, .max_instances = 200, .slots_per_instance = 4, .interval = 5s},
      .warm_up = 2h};
  for (const auto& [name, shape] : kShapes) {
    for (const double base : {0.3, 3.0}) {
      auto jobs = sim::MakeJobs({.shape = shape,
                                 .base_jobs_per_second = base,
                                 .peak_jobs_per_second = 4 * base,
                                 .seed = 7});
      if (!jobs.ok()) return jobs.status();
      const Run run = {.jobs = *std::move(jobs), .options = options};
      const std::string variant = fmt::format("a day from {} jobs a second", base);
      if (auto status = tally.Add(name, variant, run); !status.ok()) return status;
    }
  }
  return absl::OkStatus();
}

}  // namespace bellows::adaptive_disturbed

int main(int argc, char** argv) {
  using namespace bellows::adaptive_disturbed;
  if (argc != 2) {
    fmt::print(stderr,
               "usage: adaptive_disturbed FOLDER, which holds scenarios.csv and its traces\n");
    return 2;
  }
  Tally tally;
  absl::Status status = RunScenarios(argv[1], tally);
  if (status.ok()) status = RunShapes(tally);
  if (!status.ok()) {
    fmt::print(stderr, "adaptive_disturbed: {}\n", std::string(status.message()));
    return 1;
  }
  tally.Print();
}
