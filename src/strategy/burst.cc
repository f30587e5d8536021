#include "bellows/strategy/burst.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "bellows/rules/burst.h"
#include "bellows/strategy/archive.h"
#include "strategy/burst_replay.h"
#include "strategy/declarations.h"
#include "strategy/inner.h"
#include "strategy/instance_signals.h"
#include "strategy/recipe.h"
#include "strategy/refusal.h"

namespace bellows {
namespace {

BurstRuleOptions RuleOptionsOf(const BurstOptions& options) {
  using namespace std::chrono_literals;
  const Duration tenth =
      std::chrono::floor<std::chrono::seconds>(options.stable_window / 10 + 500ms);
  return {.stable_window = options.stable_window,
          .panic_window = options.panic_window.value_or(std::max<Duration>(tenth, 1s)),
          .panic_threshold = options.panic_threshold,
          .max_grow_rate = options.max_grow_rate,
          .max_shrink_rate = options.max_shrink_rate,
          .shrink_delay = options.shrink_delay,
          .activation_instances = options.activation_instances};
}

// Replays the time since the last round to the rule: one sample for each whole second, which is the
// mean load over the second that it ends, and a decision at every even second.
class BurstStrategy final : public Strategy {
 public:
  explicit BurstStrategy(BurstOptions options)
      : options_(std::move(options)), rule_(RuleOptionsOf(options_)) {}

  Proposal Propose(const Snapshot& snapshot, const Context& context) override {
    if (context.after_gap) sampled_at_.reset();
    if (!options_.signal.empty()) {
      const Reading<double> value =
          internal::ReadAmount(snapshot.signals, options_.signal, context);
      return value.value ? Follow({.now = *value.value}, snapshot, context) : Blind(value.problem);
    }
    const Reading<Load> load = ReadLoad(snapshot, context);
    return load.value ? Follow(SampleOf(*load.value, context), snapshot, context)
                      : Blind(load.problem);
  }

  void Persist(Archive& archive) override {
    const int version = archive.Begin("burst", 2);
    internal::PartMarks::SetSubject(archive, options_.signal);
    archive(state_, started_at_, sampled_at_, blind_, open_second_load_);
    archive(last_.now, last_.busy_time, last_.queued_time);
    archive(step_.instances, step_.wanted_instances, step_.held_by, step_.slow_load,
            step_.fast_load);
    if (version >= 2) {
      archive(last_.measured, last_mean_);
      PersistWhatWasWatched(archive);
    } else {
      last_.measured = sampled_at_.value_or(Time());
      last_mean_ = last_.now;
    }
    archive.Require(last_mean_ >= 0, "a load is impossible");
    archive.Require(step_.instances >= 0 && step_.wanted_instances >= 0, "a size is negative");
  }

  void WriteRecipe(internal::Recipe& recipe) const override { recipe.options = options_; }

 private:
  struct Sample {
    double now = 0;
    // The parts of `now`, and their running totals, if it is the pool's Load.
    double busy = 0;
    double queued = 0;
    double draining_busy = 0;
    std::optional<Seconds> busy_time{};
    std::optional<Seconds> queued_time{};
    Time measured{};
    bool aged = false;
  };

  // The options may have been edited since the save.
  void PersistWhatWasWatched(Archive& archive) {
    std::string signal = options_.signal;
    Duration window = rule_.stable_window;
    archive(signal, window);
    archive.Require(signal == options_.signal, "its samples are of another signal");
    // A window of another length fills afresh.
    if (window != rule_.stable_window) started_at_ = sampled_at_.value_or(started_at_);
  }

  static Sample SampleOf(const Load& load, const Context& context) {
    Sample sample = {.busy = static_cast<double>(load.busy_slots),
                     .queued = static_cast<double>(internal::NonNegative(load.queued)),
                     .draining_busy = static_cast<double>(context.draining_busy_slots),
                     .measured = internal::MeasuredAt(context.now.steady, load.age),
                     .aged = load.age > Duration::zero()};
    sample.now = sample.busy + sample.queued;
    if (load.totals) {
      sample.busy_time = load.totals->busy_time;
      sample.queued_time = load.totals->queued_time;
    }
    return sample;
  }

  Proposal Blind(const Cause& problem) {
    blind_ = true;
    return Proposal::Unknown(problem);
  }

  Proposal Follow(const Sample& sample, const Snapshot& snapshot, const Context& context) {
    const Time now = context.now.steady;
    const int current = context.current_instances;
    rule_.target = options_.target.value_or(options_.utilization * internal::MeanSlots(context));
    if (!sampled_at_ || (blind_ && Elapsed(*sampled_at_, now) >= rule_.stable_window)) {
      last_ = sample;
      last_mean_ = sample.now;
      Start(sample.now, context);
    } else {
      Replay(TakeMean(sample), context);
    }
    sampled_at_ = now;
    blind_ = false;

    Proposal proposal = Proposal::Size(step_.wanted_instances);
    Describe(proposal.cause);
    proposal.HoldAt(step_.instances, step_.held_by);
    if (!options_.target) {
      const int least =
          internal::LeastThatKeep(step_.slow_load / options_.utilization, snapshot, context);
      proposal.HoldAt(std::max(proposal.instances, least), Guard::kStabilization);
    }
    if (options_.shrink_tolerance > 0) {
      const int with_margin =
          internal::BurstNeed(rule_, step_.slow_load * (1 + options_.shrink_tolerance));
      proposal.HoldAt(std::max(proposal.instances, std::min(with_margin, current)),
                      Guard::kStabilization);
    }
    // Work that has only just arrived is in no window yet.
    if (proposal.instances == 0 && last_.now > 0) {
      proposal = Proposal::Size(
          rule_.activation_instances,
          {.reason = Reason::kActivated, .text = "load of {}", .facts = {last_.now}});
    }
    if (proposal.instances < current && Elapsed(started_at_, now) < rule_.stable_window) {
      proposal.HoldAt(current, Guard::kWarmUp);
    }
    return proposal;
  }

  // Totals may be refreshed less often than rounds come. They are compared only when they have
  // moved, and over the time between the two measurements.
  double TakeMean(const Sample& sample) {
    const bool repeated = sample.busy_time && sample.busy_time == last_.busy_time &&
                          sample.queued_time == last_.queued_time;
    const bool same_reading = repeated && sample.aged && sample.now == last_.now &&
                              Elapsed(last_.measured, sample.measured) < std::chrono::seconds(1);
    if (!same_reading) last_mean_ = MeanSince(sample);
    const Time measured = repeated && sample.now > 0 ? last_.measured : sample.measured;
    last_ = sample;
    last_.measured = measured;
    return last_mean_;
  }

  double MeanSince(const Sample& sample) const {
    const Seconds elapsed = Elapsed(last_.measured, sample.measured);
    // A total that stands still may be one that the host does not keep.
    const auto mean = [&](std::optional<Seconds> total, std::optional<Seconds> before) {
      const double rate = total && before && elapsed.count() > 0 ? (*total - *before) / elapsed : 0;
      return rate > 0 && std::isfinite(rate) ? std::optional(rate) : std::nullopt;
    };
    const std::optional<double> busy = mean(sample.busy_time, last_.busy_time);
    const std::optional<double> queued = mean(sample.queued_time, last_.queued_time);
    if (!busy && !queued) return blind_ ? std::max(sample.now, last_.now) : sample.now;
    return (busy ? std::max(*busy - sample.draining_busy, 0.0) : sample.busy) +
           queued.value_or(sample.queued);
  }

  static double PartOfSecond(Time time) {
    return Seconds(Elapsed(internal::StartOfSecond(internal::SecondOf(time)), time)).count();
  }

  void Start(double load, const Context& context) {
    started_at_ = context.now.steady;
    StartBurst(state_, context.ready_instances, started_at_);
    RecordBurstLoad(rule_, state_, load, started_at_);
    open_second_load_ = load * PartOfSecond(started_at_);
    step_ = DecideBurst(rule_, state_, context.ready_instances, started_at_).value_or(step_);
  }

  void Replay(double load, const Context& context) {
    const Time from = std::min(sampled_at_.value_or(context.now.steady), context.now.steady);
    const std::int64_t last = internal::SecondOf(context.now.steady);
    // Nothing older is still felt: a window to fill, one for panic to end, and the delay.
    const std::int64_t memory =
        (2 * rule_.stable_window + rule_.panic_window + rule_.shrink_delay) /
        std::chrono::seconds(1);
    const std::int64_t next = internal::SecondOf(from) + 1;
    double covered = PartOfSecond(from);
    if (next <= last) {
      const internal::SteadyRun run = {.first_second = std::max(next, last - memory - 4),
                                       .last_second = last,
                                       .first_load = open_second_load_ + load * (1 - covered),
                                       .load = load};
      internal::ReplayBurst(rule_, state_, run, context.ready_instances, step_);
      open_second_load_ = covered = 0;
    }
    open_second_load_ += load * (PartOfSecond(context.now.steady) - covered);
  }

  // Field by field, since building a Cause and copying it costs as much as a decision.
  void Describe(Cause& cause) const {
    const bool fast = state_.panicking() && step_.fast_load > step_.slow_load;
    cause.reason = state_.panicking() ? Reason::kPanic : Reason::kAverageLoad;
    cause.text = fast ? Literal("panic, load of {} over {}, target {} per instance")
                      : Literal("load of {} over {}, target {} per instance");
    cause.facts[0] = fast ? step_.fast_load : step_.slow_load;
    cause.facts[1] = fast ? rule_.panic_window : rule_.stable_window;
    cause.facts[2] = rule_.target;
  }

  BurstOptions options_;
  BurstRuleOptions rule_;
  BurstState state_;
  BurstStep step_;
  Time started_at_{};
  std::optional<Time> sampled_at_;
  Sample last_;
  double last_mean_ = 0;
  // A round since sampled_at_ had no sample.
  bool blind_ = false;
  // Load times seconds, since the last whole second.
  double open_second_load_ = 0;
};

}  // namespace

void internal::DeclareOptions(OptionList& list, BurstOptions& options) {
  using namespace std::chrono_literals;
  constexpr Range kAboveOne{.least = 1, .above_least = true};
  const auto whole_seconds = [&](std::string_view name, Duration value) {
    list.Require(value % 1s == 0s, name, fmt::format("{}s", Seconds(value).count()),
                 "whole seconds");
  };
  list.Declare("signal", options.signal,
               "The load on the whole pool. Empty is busy slots plus queued jobs.");
  list.Declare("target", options.target,
               "The load that one instance should carry; none is `utilization` of its slots.",
               {.least = 0.01});
  list.Declare("utilization", options.utilization, "The share of slots to keep in use.",
               {.least = Fact::Share(0.01)});
  list.Declare("stable_window", options.stable_window, "The slow window, in whole seconds.",
               {.least = 6s, .most = 1h});
  list.Declare("panic_window", options.panic_window,
               "The fast window, in whole seconds; none is a tenth of the slow one.",
               {.least = 1s, .most = 1h});
  whole_seconds("stable_window", options.stable_window);
  if (options.panic_window && list.Sound({"stable_window", "panic_window"})) {
    list.Between("panic_window", *options.panic_window, 1s, options.stable_window);
    whole_seconds("panic_window", *options.panic_window);
  }
  list.Declare("panic_threshold", options.panic_threshold,
               "Panic starts when the fast window needs this many times the ready instances.",
               {.least = 1.1, .most = 10});
  list.Declare("max_grow_rate", options.max_grow_rate,
               "The factor by which the pool may grow in two seconds.", kAboveOne);
  list.Declare("max_shrink_rate", options.max_shrink_rate,
               "The factor by which it may shrink in two seconds.", kAboveOne);
  list.Declare("shrink_delay", options.shrink_delay, "How long a higher answer is remembered.",
               {.most = 24h});
  whole_seconds("shrink_delay", options.shrink_delay);
  list.Declare("activation_instances", options.activation_instances,
               "The fewest instances while there is any load.", kFromOne);
  list.Declare("shrink_tolerance", options.shrink_tolerance,
               "An instance goes only if the rest could carry this share more.", kShareOfWhole);
}

StrategyPtr Burst(BurstOptions options) {
  const absl::Status status = internal::CheckOptions("burst", options).status();
  return internal::MakeOrRefuse<BurstStrategy>(status, std::move(options));
}

}  // namespace bellows
