// The rules alone, called from a scheduler loop that already exists. No library to link:
//
//   c++ -std=c++20 -I include examples/scheduler_loop.cc && ./a.out
//
// The loop owns the state and the time, which is virtual here so that half an hour passes at once.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <iostream>
#include <string>
#include <vector>

#include "bellows/rules/alignment.h"
#include "bellows/rules/idle.h"
#include "bellows/rules/scale_down.h"
#include "bellows/rules/scale_up.h"

int main() {
  using namespace std::chrono_literals;
  constexpr int kSlots = 4;
  const bellows::ScaleUpOptions up = {
      .min_slots = 4, .max_slots = 64, .slots_per_instance = kSlots};
  const bellows::ScaleDownOptions down = {.min_slots = 4, .max_shrink_instances = 4};
  bellows::ScaleUpState up_state;
  bellows::ScaleDownState down_state;
  bellows::IdleTracker idle;
  std::vector<bellows::Instance> workers;
  std::vector<std::size_t> victims;
  int launched = 0;

  for (auto elapsed = 0s; elapsed < 30min; elapsed += 30s) {
    const bellows::Time now(elapsed);
    const int tasks = elapsed >= 2min && elapsed < 12min ? 50 : 3;
    int queued = tasks;
    for (bellows::Instance& worker : workers) {
      worker.busy_slots = std::min(queued, kSlots);
      queued -= worker.busy_slots;
    }
    const auto statuses = idle.Observe(workers, now, kSlots);

    const bellows::ScaleUpStep step =
        bellows::DecideScaleUp(up, up_state,
                               {.capacity_slots = std::ssize(workers) * kSlots,
                                .busy_slots = tasks - queued,
                                .queued = queued},
                               now);
    up_state = step.state;
    victims.clear();
    if (!step.demand) {
      down_state = bellows::ChooseVictims(down, down_state, {workers, statuses}, now, victims);
    }

    for (int i = 0; i < step.add_instances; ++i)
      workers.push_back({.id = std::to_string(++launched)});
    std::sort(victims.rbegin(), victims.rend());
    for (const std::size_t victim : victims) {
      workers.erase(workers.begin() + static_cast<std::ptrdiff_t>(victim));
    }
    if (step.add_instances > 0 || !victims.empty()) {
      std::cout << elapsed.count() << "s: " << tasks << " tasks, now " << workers.size()
                << " workers\n";
    }
  }

  const int readers = bellows::Align({.current = 10, .target = 60, .units = 200}).parallelism;
  std::cout << "60 readers wanted for 200 partitions: " << readers << " share them best\n";
}
