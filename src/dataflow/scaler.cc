#include "bellows/dataflow/scaler.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/option_check.h"
#include "base/status.h"
#include "base/time_zone.h"
#include "dataflow/graph.h"
#include "dataflow/sample_window.h"
#include "dataflow/vertex_memory.h"
#include "strategy/window_check.h"

namespace bellows {
namespace {

void CheckDataflowOptions(internal::OptionCheck& check, const DataflowOptions& options) {
  constexpr Duration kZero = Duration::zero();
  const VertexOptions& vertex = options.vertex;
  const double target = vertex.target_utilization;
  check.Within("vertex.target_utilization", target, {.most = 1, .above_least = true});
  if (vertex.max_utilization) {
    check.AtLeast("vertex.max_utilization", *vertex.max_utilization, target);
  }
  if (vertex.min_utilization) {
    check.Between("vertex.min_utilization", *vertex.min_utilization, 0, target);
  }
  check.AtLeast("vertex.catch_up_time", vertex.catch_up_time, kZero)
      .AtLeast("vertex.restart_time", vertex.restart_time, kZero)
      .Between("vertex.max_shrink_share", vertex.max_shrink_share, 0, 1)
      .AtLeast("vertex.max_grow_share", vertex.max_grow_share, 0)
      .AtLeast("vertex.min_parallelism", vertex.min_parallelism, 1)
      .AtLeast("vertex.max_parallelism", vertex.max_parallelism, vertex.min_parallelism)
      .Between("vertex.effectiveness_threshold", vertex.effectiveness_threshold, 0, 1)
      .Between("vertex.min_scalability", vertex.min_scalability, 0.01, 1)
      .AtLeast("rates.backlog_threshold", options.rates.backlog_threshold, kZero)
      .AtLeast("rates.observed_lag_threshold", options.rates.observed_lag_threshold, kZero)
      .AtLeast("rates.observed_samples", options.rates.observed_samples, 1)
      .AtLeast("rates.observed_margin", options.rates.observed_margin, 0)
      .AtLeast("warm_up", options.warm_up, kZero)
      .Above("window", options.window, kZero)
      .AtLeast("shrink_delay", options.shrink_delay, kZero)
      .AtLeast("history_changes", options.history_changes, 0)
      .AtLeast("history_age", options.history_age, kZero);
  if (vertex.scalability_changes) {
    check.Between("vertex.scalability_changes", *vertex.scalability_changes, 1,
                  options.history_changes);
  }
  for (std::size_t i = 0; i < options.excluded_periods.size(); ++i) {
    internal::CheckTimeWindow(check, fmt::format("excluded_periods[{}]", i),
                              options.excluded_periods[i]);
  }
}

VertexReason ReasonForVertex(const VertexStep& step, const VertexDecision& decision) {
  const int current = decision.current_parallelism;
  if (!step.known) return VertexReason::kMissingData;
  if (decision.target_parallelism > current) return VertexReason::kOverloaded;
  if (decision.target_parallelism < current) return VertexReason::kUnderused;
  if (step.aligned_parallelism > current) return VertexReason::kIneffective;
  if (step.aligned_parallelism < current) return VertexReason::kDelayed;
  return decision.limited ? VertexReason::kLimited : VertexReason::kSteady;
}

}  // namespace

class DataflowScaler::Job {
 public:
  Job(DataflowOptions options, internal::TimeZone zone)
      : options_(std::move(options)), zone_(zone) {}

  absl::Status AdoptGraph(std::span<const Vertex> vertices) {
    RETURN_IF_ERROR(internal::CheckVertices(vertices));
    if (graph_.IsListedAs(vertices)) return absl::OkStatus();
    ASSIGN_OR_RETURN(internal::JobGraph graph, internal::JobGraph::Of(vertices));
    if (graph.nodes != graph_.nodes) {
      memories_.assign(vertices.size(), {});
      summaries_.resize(vertices.size());
      rates_.resize(vertices.size());
    }
    graph_ = std::move(graph);
    return absl::OkStatus();
  }

  void Decide(std::span<const Vertex> vertices, Now now, DataflowDecision& decision) {
    const Duration silence = AdvanceClock(now.steady);
    decision.vertices.resize(vertices.size());
    for (std::size_t i = 0; i < vertices.size(); ++i) {
      VertexDecision& each = decision.vertices[i];
      const int current = vertices[i].parallelism;
      each.id = vertices[i].id;
      each = {.id = std::move(each.id),
              .current_parallelism = current,
              .wanted_parallelism = current,
              .target_parallelism = current};
    }
    if (!Collect(vertices, silence)) return;

    for (std::size_t node = 0; node < memories_.size(); ++node) {
      summaries_[node] = memories_[node].samples.Summarize(
          options_.rates, graph_.nodes[node].inputs.empty(), memories_[node].parallelism);
    }
    decision.backlog = internal::CarryRates(options_, graph_, summaries_, rates_);
    bool outside = false;
    for (std::size_t node = 0; node < memories_.size(); ++node) {
      const std::size_t position = graph_.positions[node];
      decision.vertices[position].rates = rates_[node];
      outside |= DecideVertex(vertices[position], decision.backlog, memories_[node],
                              decision.vertices[position]);
    }
    decision.rescale = outside && !InExcludedPeriod(now);
    for (std::size_t node = 0; node < memories_.size(); ++node) {
      Settle(decision.rescale, outside, memories_[node], decision.vertices[graph_.positions[node]]);
    }
  }

 private:
  using VertexMemory = internal::VertexMemory;

  // The job's own clock stands still when the host's steps back. Returns how far it moved.
  Duration AdvanceClock(Time steady) {
    const Duration silence = last_steady_ ? Elapsed(*last_steady_, steady) : Duration::zero();
    last_steady_ = steady;
    now_ = After(now_, silence);
    return silence;
  }

  // Returns whether there is a whole window to decide on.
  bool Collect(std::span<const Vertex> vertices, Duration silence) {
    bool restarted = silence > options_.window;
    for (std::size_t node = 0; node < memories_.size(); ++node) {
      const Vertex& vertex = vertices[graph_.positions[node]];
      VertexMemory& memory = memories_[node];
      restarted |=
          vertex.parallelism != memory.parallelism || memory.samples.WentBack(vertex.sample);
      memory.NoteParallelism(vertex.parallelism, now_);
      memory.ForgetOldChanges(options_, now_);
    }
    if (restarted) {
      running_since_ = now_;
      sampled_since_.reset();
    }
    const bool warm = Elapsed(running_since_, now_) >= options_.warm_up;
    for (std::size_t node = 0; node < memories_.size(); ++node) {
      VertexMemory& memory = memories_[node];
      if (restarted) memory.delay.Clear();
      // While warming up only the last sample is kept, to notice another restart by.
      if (!sampled_since_) memory.samples.Clear();
      memory.samples.Add(options_, vertices[graph_.positions[node]].sample, now_);
    }
    if (warm && !sampled_since_) sampled_since_ = now_;
    return sampled_since_ && Elapsed(*sampled_since_, now_) >= options_.window;
  }

  // Returns whether the vertex is worth a restart.
  bool DecideVertex(const Vertex& vertex, bool backlog, VertexMemory& memory,
                    VertexDecision& decision) const {
    if (vertex.excluded) {
      memory.delay.Clear();
      decision.reason = VertexReason::kExcluded;
      return false;
    }
    const int current = vertex.parallelism;
    const VertexStep step = ScaleVertex(options_.vertex, {.current = current,
                                                          .key_groups = vertex.key_groups,
                                                          .partitions = vertex.partitions,
                                                          .keyed = vertex.keyed,
                                                          .rates = decision.rates,
                                                          .backlog = backlog,
                                                          .history = memory.history});
    // Time in which the vertex could not be seen is no evidence that it was underused.
    if (!step.known) memory.delay.Clear();
    const internal::ShrinkDelay::Wish wish =
        memory.delay.Next(options_.shrink_delay, current, step, now_);
    memory.delayed = step.outside && !wish.outside;
    decision.wanted_parallelism = step.wanted_parallelism;
    decision.target_parallelism = wish.parallelism;
    decision.limited = step.limited || step.aligned_parallelism < step.wanted_parallelism ||
                       (step.aligned_parallelism == current && step.wanted_parallelism != current);
    decision.ineffective = step.ineffective;
    decision.reason = ReasonForVertex(step, decision);
    return wish.outside;
  }

  // Changes are made all together or not at all.
  static void Settle(bool rescale, bool outside, VertexMemory& memory, VertexDecision& decision) {
    const int current = decision.current_parallelism;
    const int target = decision.target_parallelism;
    if (target == current) return;
    if (rescale) {
      const double true_rate = decision.rates.true_rate;
      memory.proposed = {.from = current,
                         .to = target,
                         .true_rate = true_rate,
                         .expected_rate = internal::RoundRate(true_rate / current * target)};
    } else {
      decision.target_parallelism = current;
      decision.reason = memory.delayed ? VertexReason::kDelayed : VertexReason::kWithinBounds;
      if (outside) decision.reason = VertexReason::kExcludedPeriod;
    }
  }

  bool InExcludedPeriod(Now now) const {
    return std::ranges::any_of(options_.excluded_periods, [&](const TimeWindow& period) {
      return !now.wall ||
             internal::FindOpening(period, std::chrono::floor<std::chrono::seconds>(*now.wall), {},
                                   zone_);
    });
  }

  DataflowOptions options_;
  internal::TimeZone zone_;
  internal::JobGraph graph_;
  // These three have one element for each node.
  std::vector<VertexMemory> memories_;
  std::vector<internal::SampleWindow::Summary> summaries_;
  std::vector<VertexRates> rates_;
  std::optional<Time> last_steady_;
  Time now_;
  Time running_since_;
  std::optional<Time> sampled_since_;
};

absl::StatusOr<DataflowScaler> DataflowScaler::Create(DataflowOptions options) {
  internal::OptionCheck check("dataflow");
  CheckDataflowOptions(check, options);
  const internal::TimeZone zone = internal::CheckTimeZone(check, options.time_zone);
  RETURN_IF_ERROR(check.status());
  return DataflowScaler(std::make_unique<Job>(std::move(options), zone));
}

DataflowScaler::DataflowScaler(std::unique_ptr<Job> job) : job_(std::move(job)) {}
DataflowScaler::DataflowScaler(DataflowScaler&& other) noexcept = default;
DataflowScaler& DataflowScaler::operator=(DataflowScaler&& other) noexcept = default;
DataflowScaler::~DataflowScaler() = default;

absl::Status DataflowScaler::Next(std::span<const Vertex> vertices, Now now,
                                  DataflowDecision& decision) {
  decision.rescale = decision.backlog = false;
  absl::Status status = job_->AdoptGraph(vertices);
  if (status.ok()) {
    job_->Decide(vertices, now, decision);
  } else {
    decision.vertices.clear();
  }
  return status;
}

}  // namespace bellows
