// Sizes every vertex of a streaming job at once, since each change costs a restart:
//
//   absl::Status status = scaler.Next(vertices, now, decision);
//   if (status.ok() && decision.rescale) Restart(decision.vertices);
//
// Give it the job's graph with fresh samples at any steady rate, several times a window. It carries
// the sources' rates through the graph (rules/dataflow_rates.h) and sizes each vertex for them
// (rules/vertex_scaling.h). A decision is repeated until the graph shows it or its cause ends.
// Threads: a scaler belongs to one job, and to one thread at a time.

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bellows/model/time.h"
#include "bellows/rules/dataflow_rates.h"
#include "bellows/rules/time_window.h"
#include "bellows/rules/vertex_scaling.h"

namespace bellows {

inline constexpr std::size_t kMaxVertices = 10'000;
inline constexpr std::size_t kMaxEdges = 100'000;

// Leave out what could not be read. A value that is negative or not finite counts as left out.
struct VertexSample {
  // Running totals over all tasks.
  std::optional<double> records_in{};
  std::optional<double> records_out{};
  // The share of its time that the busiest task works or, for the mean task instead, the running
  // total of all tasks' busy time.
  std::optional<double> busy_share{};
  std::optional<Seconds> busy_time{};
  // Records per second. With busy_share, it is preferred to records_in, except at a source.
  std::optional<double> input_rate{};

  // The rest are for sources. The records that wait to be read.
  std::optional<double> lag{};
  // The share of time in which it waits for the vertices after it. While a source lags, this shows
  // the rate that it can really take. A host that measures that rate gives it instead.
  std::optional<double> backpressured_share{};
  std::optional<double> observed_rate{};
};

struct Vertex {
  // Unique in the job, and not empty.
  std::string id{};
  // The ids of the vertices that feed it; none for a source.
  std::vector<std::string> inputs{};
  int parallelism = 1;
  // A hard ceiling on the parallelism: Flink's maximum parallelism.
  int key_groups = 128;
  // Those that a source reads; zero for none.
  int partitions = 0;
  // Its input is partitioned by key.
  bool keyed = false;
  // Keeps its parallelism, as a finished vertex should. Those after it are sized as if it kept up.
  bool excluded = false;
  VertexSample sample{};
};

struct DataflowOptions {
  VertexOptions vertex{};
  RateOptions rates{};
  // Samples are ignored for this long after a start or a restart.
  Duration warm_up = std::chrono::minutes(5);
  // Longer is steadier, but slower to follow. A silence longer than this counts as a restart.
  Duration window = std::chrono::minutes(15);
  // Longer spares restarts, but pays for idle tasks meanwhile.
  Duration shrink_delay = std::chrono::hours(1);
  // How many of a vertex's changes are remembered, and for how long.
  int history_changes = 3;
  Duration history_age = std::chrono::hours(24);
  // Nothing changes while one of these is open, nor if there is one and Now::wall is unset.
  std::vector<TimeWindow> excluded_periods{};
  std::string time_zone = "UTC";
};

// May gain values in later releases.
enum class VertexReason : std::uint8_t {
  kCollecting,   // Warming up, or the window is not yet full.
  kMissingData,  // A rate is unknown, here or upstream.
  kExcluded,
  kSteady,
  kOverloaded,
  kUnderused,
  // The rest hold back a change.
  kLimited,       // Bounds or alignment leave no better parallelism.
  kIneffective,   // Its last growth brought too little.
  kDelayed,       // It has not wanted to shrink for long enough.
  kWithinBounds,  // No vertex is far enough off its target to be worth a restart.
  kExcludedPeriod,
};

// Stable, and fit for a metric label.
std::string_view Name(VertexReason reason);

struct VertexDecision {
  std::string id{};
  int current_parallelism = 1;
  // The raw wish.
  int wanted_parallelism = 1;
  int target_parallelism = 1;
  VertexReason reason = VertexReason::kCollecting;
  // Bounds or alignment leave it fewer tasks than it wants, or keep it from changing at all.
  bool limited = false;
  // It wants to grow, though its last growth brought too little.
  bool ineffective = false;
  VertexRates rates{};
};

// One line for people; the wording may change between releases.
std::string Explain(const VertexDecision& decision);

struct DataflowDecision {
  // Some vertex has a new target.
  bool rescale = false;
  // A source lags so far that no vertex counts as underused.
  bool backlog = false;
  // One for each vertex, in the order given.
  std::vector<VertexDecision> vertices{};
};

class DataflowScaler {
 public:
  static absl::StatusOr<DataflowScaler> Create(DataflowOptions options = {});

  DataflowScaler(DataflowScaler&& other) noexcept;
  DataflowScaler& operator=(DataflowScaler&& other) noexcept;
  ~DataflowScaler();

  // Fills `decision`, which may be reused. Vertices may come in any order. A new parallelism, a new
  // shape or a total that went back is taken for a restart. A graph with a cycle, a dangling edge
  // or a bad vertex is refused: the decision is then empty, and the scaler is as it was.
  absl::Status Next(std::span<const Vertex> vertices, Now now, DataflowDecision& decision);

 private:
  class Job;

  explicit DataflowScaler(std::unique_ptr<Job> job);

  std::unique_ptr<Job> job_;
};

}  // namespace bellows
