// The rival to beat on a load: the cheapest of a fixed size and the strategies target, burst and
// backlog that meets the objective, each tuned in hindsight on that very load.
//
// A grid sets all of a strategy's keys but one, the knob, which is bisected:
//
//   strategy  grid                                                 knob
//   fixed                                                          the size, whose best is F
//   target    floor x shrink window                                the target, 1 to 400%
//   burst     floor x shrink delay x stable window                 the utilization, 1 to 400%
//   backlog   timers to grow x idle timeout x pace of shrinking    the floor
//
// The floors are the minimum, shares of the mean load, and shares of F. backlog runs on a pool of
// instances, since only there can it tell which are idle, and so avoid paying for long drains.

#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bellows/sim/job.h"
#include "bellows/sim/score.h"
#include "bellows/sim/simulator.h"

namespace bellows::quality {

// An empty list leaves out whatever depends on it.
struct PeerGrid {
  // For real traces.
  static PeerGrid Fine();
  // For the plain loads, which are many.
  static PeerGrid Coarse();

  std::vector<int> floor_percents_of_mean{};
  std::vector<int> floor_percents_of_fixed{};
  // Both target's shrink windows and burst's shrink delays.
  std::vector<int> hold_seconds{};
  std::vector<int> stable_window_seconds{};
  std::vector<int> idle_timeout_seconds{};
};

struct Peer {
  // As `bellows simulate --strategy` takes it: "target:min_instances=4:target=90%".
  std::string strategy{};
  sim::Score score{};
};

absl::StatusOr<sim::Score> RunPeer(const std::string& strategy, std::span<const sim::Job> jobs,
                                   const sim::Options& options);

// Gives kNotFound if none meets the objective.
absl::StatusOr<Peer> TunePeers(std::span<const sim::Job> jobs, const sim::Options& options,
                               const PeerGrid& grid);

}  // namespace bellows::quality
