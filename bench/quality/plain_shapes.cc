#include "bench/quality/plain_shapes.h"

#include <algorithm>
#include <numbers>

#include "bellows/model/time.h"

namespace bellows::quality {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;
using std::chrono::seconds;

// The times at which bursts begin and end, in turn. On average one lasts 4 boots, and a lull 12.
std::vector<seconds> DrawBurstEdges(seconds span, seconds boot, internal::SplitMix& random) {
  const auto about = [&](seconds mean) {
    return std::chrono::round<seconds>(mean * DrawExponential(random));
  };
  std::vector<seconds> edges;
  for (seconds time{}; time < span;) {
    edges.push_back(time += about(12 * boot));
    edges.push_back(time += 10s + about(4 * boot));
  }
  return edges;
}

bool IsWithin(seconds time, seconds start, seconds length) {
  return time >= start && time < start + length;
}

}  // namespace

std::vector<PlainShape> DrawPlainShapes(seconds boot, internal::SplitMix& random) {
  const seconds span = 600 * boot;
  const std::chrono::minutes spike_start(random.Next() % 50);
  const std::chrono::hours batch_start(random.Next() % 21);
  const auto bursts = [edges = DrawBurstEdges(span, boot, random)](seconds t) {
    return (std::ranges::upper_bound(edges, t) - edges.begin()) % 2 == 1 ? 3 : 0.3;
  };
  const auto office = [](seconds t) {
    return t % days(7) < days(5) && IsWithin(t % days(1), 9h, 8h) ? 3 : 0.2;
  };
  return {
      {"flat", span, [](seconds) { return 1.0; }},
      {"step_up", span, [=](seconds t) { return t < span / 2 ? 0.3 : 1.8; }},
      {"step_down", span, [=](seconds t) { return t < span / 2 ? 2 : 0.2; }},
      {"pause", span, [=](seconds t) { return IsWithin(t, 240 * boot, 270 * boot) ? 0 : 1.5; }},
      {"ramp", span, [=](seconds t) { return 0.2 + 1.8 * (Seconds(t) / span); }},
      {"bursts", span, bursts},
      {"daily", days(5),
       [](seconds t) { return 1 - 0.8 * std::cos(2 * std::numbers::pi * (Seconds(t) / days(1))); }},
      {"hourly", days(3), [=](seconds t) { return IsWithin(t % 1h, spike_start, 7min) ? 4 : 0.6; }},
      {"nightly", days(10),
       [=](seconds t) { return IsWithin(t % days(1), batch_start, 2h) ? 5 : 0.5; }},
      {"office", days(21), office},
  };
}

}  // namespace bellows::quality
