#include "sim/history/history_trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "base/median.h"
#include "base/status.h"
#include "base/text.h"
#include "bellows/model/count.h"
#include "sim/engine/conditions.h"
#include "sim/history/measured_jobs.h"
#include "sim/history/real_run.h"
#include "sim/trace/trace_summary.h"

namespace bellows::internal {
namespace {

using sim::Millis;

// Jobs that started one after another, and how long they lasted on average.
struct JobBlock {
  double starts = 0;
  double completions = 0;
  double abandoned = 0;
  Seconds busy_time{};

  // Little's law. Starts and completions differ by the jobs that straddle its ends.
  Seconds mean() const { return busy_time / std::max((starts + completions) / 2, 1.0); }

  void Add(const JobBlock& more) {
    starts += more.starts;
    completions += more.completions;
    abandoned += more.abandoned;
    busy_time += more.busy_time;
  }
};

// A block ends once few of its jobs straddle its ends, since those blur its mean.
std::vector<JobBlock> BlocksOf(const History& history) {
  constexpr double kLeastJobs = 30;
  constexpr double kJobsPerStraddler = 10;
  std::vector<JobBlock> blocks(1);
  double busy_at_start = 0;
  for (const History::Step& step : history.steps) {
    if (!step.load || !step.load->totals) continue;
    const LoadTotals& added = *step.load->totals;
    blocks.back().Add({static_cast<double>(added.starts), static_cast<double>(added.completions),
                       static_cast<double>(added.abandoned), added.busy_time});
    const auto busy = static_cast<double>(step.load->busy_slots);
    if (blocks.back().completions >=
        std::max(kLeastJobs, kJobsPerStraddler * std::max(busy, busy_at_start))) {
      blocks.emplace_back();
      busy_at_start = busy;
    }
  }
  if (blocks.size() > 1) {
    blocks[blocks.size() - 2].Add(blocks.back());
    blocks.pop_back();
  }
  return blocks;
}

// Without totals: the work that was done, and what the queue gained, in jobs of the given length.
double ArrivalsByGauges(const History::Step& step, const Load& before, Millis service_time) {
  const auto present = [](const Load& load) {
    return static_cast<double>(load.busy_slots) + static_cast<double>(load.queued);
  };
  return static_cast<double>(step.load->busy_slots) *
             (Seconds(step.until - step.from) / service_time) +
         present(*step.load) - present(before);
}

// They come between two readings. Those that the first reading found come with it.
absl::StatusOr<std::vector<MeasuredJobs::Arrivals>> ArrivalsOf(const History& history, double scale,
                                                               Millis service_time,
                                                               std::int64_t most_jobs) {
  std::vector<MeasuredJobs::Arrivals> buckets;
  const Load* before = nullptr;
  double owed = 0;
  double total = 0;
  for (const History::Step& step : history.steps) {
    if (!step.load || (history.has_totals && !step.load->totals)) continue;
    const Millis age = std::chrono::floor<Millis>(std::max(step.load->age, Duration()));
    const Millis measured = std::max(step.until - age, Millis());
    const Millis from = buckets.empty() ? measured : buckets.back().until;
    if (before == nullptr) {
      owed += scale * static_cast<double>(AddCounts(step.load->busy_slots, step.load->queued));
    } else {
      owed += scale * (history.has_totals ? static_cast<double>(step.load->totals->arrivals)
                                          : ArrivalsByGauges(step, *before, service_time));
    }
    before = &*step.load;
    const double jobs = std::max(std::floor(owed + 0.5), 0.0);
    owed -= jobs;
    if ((total += jobs) > static_cast<double>(most_jobs)) {
      return absl::OutOfRangeError(
          fmt::format("it has over {} jobs; try fewer of its files", most_jobs));
    }
    if (jobs > sim::kMaxJobs) {
      return absl::OutOfRangeError(
          fmt::format("it has over {} jobs between two readings", sim::kMaxJobs));
    }
    buckets.push_back({from, std::max(from, measured), static_cast<std::int64_t>(jobs)});
  }
  return buckets;
}

// Jobs are taken to start in the order in which they came.
std::vector<MeasuredJobs::Durations> DurationsOf(const std::vector<JobBlock>& blocks, double scale,
                                                 std::int64_t jobs) {
  std::vector<MeasuredJobs::Durations> durations;
  double ended = 0;
  std::int64_t first = 0;
  for (const JobBlock& block : blocks) {
    ended += scale * (block.starts + block.abandoned);
    const std::int64_t end = &block == &blocks.back() || ended >= static_cast<double>(jobs)
                                 ? jobs
                                 : static_cast<std::int64_t>(ended);
    durations.push_back({.mean = block.mean(), .jobs = end - first});
    first = end;
  }
  return durations;
}

std::vector<std::string> DeparturesFrom(const History& history) {
  std::vector<std::string> departures;
  Millis unseen{};
  for (const History::Step& step : history.steps) {
    if (Seconds(step.until - step.from) / 4 > history.options.interval) {
      unseen += step.until - step.from;
    }
  }
  if (unseen * 100 > history.steps.back().until) {
    departures.push_back(fmt::format(
        "no round saw the pool for {} of the {}; it counts as having had the size that it was next "
        "found with",
        SpanText(unseen), SpanText(history.steps.back().until)));
  }
  if (history.policy_changed) {
    departures.emplace_back("the policy changed on the way; only the last one is simulated");
  }
  if (history.capped_rounds > 0) {
    departures.push_back(fmt::format(
        "a ceiling or quota held the pool back in {} of {} rounds; only scheduled ceilings are "
        "simulated",
        history.capped_rounds, history.steps.size()));
  }
  if (history.overruled_rounds > 0) {
    departures.push_back(
        fmt::format("the host's data floor, pause, standby or unsettled pool held the policy back "
                    "in {} of {} rounds; none of those is simulated",
                    history.overruled_rounds, history.steps.size()));
  }
  if (history.options.dry_run) {
    departures.emplace_back("it was a dry run, so what really ran was someone else's doing");
  }
  return departures;
}

// From a launch to the round that first found it ready.
std::optional<Seconds> BootAsSeen(const History& history) {
  if (!history.boots.empty()) return Median(history.boots);
  // Little's law gives the time until the last round that found it booting.
  Seconds booting{};
  double launches = 0;
  for (std::size_t i = 1; i < history.steps.size(); ++i) {
    const History::Step& step = history.steps[i];
    booting += step.booting_instances * Seconds(step.until - step.from);
    // By the size too, since someone else may launch.
    launches += std::max(step.instances - history.steps[i - 1].instances, step.launches);
  }
  if (booting == Seconds() || launches == 0) return std::nullopt;
  return booting / launches + history.options.interval;
}

}  // namespace

absl::StatusOr<StreamedTrace> StreamedTraceOf(const History& history,
                                              const sim::TraceOptions& options) {
  const std::string pool = "the journal of " + QuotedText(history.pool);
  const auto sees_workers = [](const History::Step& step) {
    return step.load && (step.load->totals || !step.load->queue_only);
  };
  if (std::ranges::none_of(history.steps, sees_workers)) {
    return absl::InvalidArgumentError(pool +
                                      " has neither totals nor busy slots, so it is no trace");
  }
  const std::vector<JobBlock> blocks = BlocksOf(history);
  if (!options.service && blocks.front().busy_time == Seconds()) {
    return absl::InvalidArgumentError(
        pool + " has no totals of busy time to tell how long jobs last; give --service-time");
  }
  const sim::ServiceLaw law = options.service.value_or(sim::ServiceLaw());
  const double scale = static_cast<double>(options.arrival_scale.numerator) /
                       static_cast<double>(options.arrival_scale.denominator);
  const JobRoom room;
  auto arrivals = ArrivalsOf(history, scale, std::max(law.mean, Millis(1)), room.most_jobs);
  RETURN_IF_ERROR(Prefixed(pool, arrivals.status()));
  MeasuredJobs measured = {
      .arrivals = *std::move(arrivals), .factors = law.factors, .seed = options.seed};
  const std::int64_t jobs = measured.count();
  if (jobs == 0) return absl::InvalidArgumentError(pool + " has no jobs");
  if (options.service) {
    measured.durations = {{.mean = law.mean, .jobs = jobs}};
  } else {
    measured.durations = DurationsOf(blocks, scale, jobs);
  }
  StreamedTrace trace = {.jobs = DrawJobs(std::move(measured), room),
                         .start = history.start,
                         .warnings = history.warnings};
  trace.jobs.LastUntil(history.steps.back().until);
  for (std::string& departure : DeparturesFrom(history)) {
    trace.warnings.push_back(std::move(departure));
  }
  if (const auto warning = ThinningWarning(options.arrival_scale))
    trace.warnings.push_back(*warning);
  return trace;
}

// A boot ends somewhere in the interval before the round that finds it ready. So the middle of that
// is taken, unless the strategy states a time that agrees with it.
std::optional<Millis> BootTimeOf(const History& history) {
  const auto* const adaptive = history.strategy.Find<AdaptiveRecipe>();
  std::optional<Seconds> boot;
  if (adaptive != nullptr) boot = adaptive->options.boot_time;
  if (const std::optional<Seconds> seen = BootAsSeen(history)) {
    const Seconds interval = history.options.interval;
    const Seconds middle = *seen - std::min(interval, *seen) / 2;
    if (!boot || abs(*boot - middle) > 0.6 * interval) boot = middle;
  }
  if (!boot) return std::nullopt;
  constexpr Millis kPrecision(100);
  return std::chrono::round<Millis>(
      kPrecision * std::round(std::clamp<Seconds>(*boot, {}, sim::kMaxSpan) / kPrecision));
}

sim::Options SimulationOf(const History& history) {
  sim::Options options = {.pool = history.options, .pool_kind = history.kind};
  options.pool.dry_run = false;
  options.pool.paused = Paused::kNo;
  options.pool.interval =
      std::max(std::chrono::round<Millis>(std::min<Duration>(options.pool.interval, sim::kMaxSpan)),
               Millis(1));
  options.boot_time = BootTimeOf(history).value_or(options.boot_time);
  options.objective = ObjectiveOf(history).value_or(options.objective);
  options.initial_instances = history.steps.front().instances;
  options.load_detail = history.has_totals ? sim::LoadDetail::kFull : sim::LoadDetail::kGauges;
  std::vector<Duration> ages;
  for (const History::Step& step : history.steps) {
    if (step.load) ages.push_back(step.load->age);
  }
  if (!ages.empty()) {
    options.metric_lag =
        std::clamp(std::chrono::floor<Millis>(Median(std::move(ages))), Millis(), kMaxMetricLag);
  }
  return options;
}

}  // namespace bellows::internal
