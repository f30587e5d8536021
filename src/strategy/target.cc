#include "bellows/strategy/target.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

#include "bellows/strategy/archive.h"
#include "strategy/declarations.h"
#include "strategy/inner.h"
#include "strategy/metric_reader.h"
#include "strategy/recipe.h"
#include "strategy/refusal.h"
#include "strategy/streak.h"

namespace bellows {
namespace {

constexpr int kFailuresLikeAGap = 4;

int FallbackSize(const MetricFallback& fallback, int current) {
  switch (fallback.mode) {
    case MetricFallback::Mode::kCurrent:
      return current;
    case MetricFallback::Mode::kCurrentIfHigher:
      return std::max(current, fallback.instances);
    case MetricFallback::Mode::kCurrentIfLower:
      return std::min(current, fallback.instances);
    case MetricFallback::Mode::kStatic:
      break;
  }
  return fallback.instances;
}

class TargetStrategy final : public Strategy {
 public:
  explicit TargetStrategy(TargetOptions options)
      : rule_{.behavior = std::move(options.behavior)},
        fallback_(options.fallback),
        wishes_(options.metrics.size()),
        failures_(options.metrics.size()) {
    for (TargetMetric& metric : options.metrics) {
      readers_.emplace_back(std::move(metric), options.tolerance);
      needs_an_instance_ &= readers_.back().needs_an_instance();
    }
  }

  Proposal Propose(const Snapshot& snapshot, const Context& context) override {
    const int current = context.current_instances;
    NoteFollowed(current);
    sizes_.Note(context);
    if (context.after_gap) state_.started = false;
    std::optional<Cause> problem;
    Proposal proposal = ReadMetrics(snapshot, context, problem);

    rule_.min_instances = context.min_instances;
    rule_.max_instances = context.max_instances;
    TrackingStep step = DecideTracking(rule_, state_, current, wishes_, context.now.steady);
    offer_ = {.from = current, .to = step.instances, .made = context.now.steady};

    if (current == 0 && needs_an_instance_ && proposal.instances <= 1) {
      offer_.to = 1;
      return Proposal::Size(1, {.reason = Reason::kTarget, .text = "no instance to measure"});
    }
    if (step.outcome == TrackingStep::Outcome::kDisabled) {
      step = {.instances = offer_.to = context.min_instances, .held_by = Guard::kMin};
    }
    if (problem && (proposal.kind != Proposal::Kind::kSize || proposal.instances <= current)) {
      return Proposal::Unknown(*problem);
    }
    return proposal.HoldAt(step.instances, step.held_by);
  }

  void Persist(Archive& archive) override {
    const int version = archive.Begin("target", 2);
    std::string signals;
    for (const internal::MetricReader& reader : readers_) signals += reader.signal() + ",";
    internal::PartMarks::SetSubject(archive, signals);
    archive(state_, offer_.from, offer_.to, offer_.made);
    archive.Each(failures_, [&](internal::Streak& streak) {
      archive(streak.rounds);
      if (version >= 2) archive(streak.since);
    });
    if (version >= 2) archive(sizes_);
    archive.Require(offer_.from >= 0 && offer_.to >= 0, "a size is negative");
    // The metrics may have been edited since the save.
    failures_.resize(readers_.size());
  }

  void WriteRecipe(internal::Recipe& recipe) const override {
    TargetOptions options = {.tolerance = readers_.front().tolerance(),
                             .behavior = rule_.behavior,
                             .fallback = fallback_};
    for (const internal::MetricReader& reader : readers_)
      options.metrics.push_back(reader.metric());
    recipe.options = std::move(options);
  }

 private:
  struct Offer {
    int from = 0;
    int to = 0;
    Time made{};
  };

  // The policies count only as much of the last proposal as the pool shows.
  void NoteFollowed(int current) {
    const auto [low, high] = std::minmax(offer_.from, offer_.to);
    state_.NoteChange(offer_.made, std::clamp(current, low, high) - offer_.from);
  }

  // Fills wishes_ and returns the largest. `problem` is that of the first metric to fail.
  Proposal ReadMetrics(const Snapshot& snapshot, const Context& context,
                       std::optional<Cause>& problem) {
    Proposal largest = Proposal::Abstain();
    for (std::size_t i = 0; i < readers_.size(); ++i) {
      Proposal wish = readers_[i].Read(snapshot, context, sizes_);
      const bool failed = wish.kind != Proposal::Kind::kSize;
      failures_[i].Note(failed, context.now.steady);
      if (fallback_ && failures_[i].Reaches(internal::AddCounts(fallback_->failure_threshold, 1),
                                            context.interval, context.now.steady)) {
        wish = Proposal::Size(FallbackSize(*fallback_, context.current_instances), wish.cause);
        wish.held_by = Guard::kFallback;
      } else if (failed) {
        wishes_[i].reset();
        // As in a gap, the window would run out with nothing to show that the load was low.
        if (failures_[i].Reaches(kFailuresLikeAGap, context.interval, context.now.steady)) {
          state_.started = false;
        }
        if (!problem) problem = wish.cause;
        continue;
      } else if (needs_an_instance_ && wish.instances == 0) {
        wish = Proposal::Size(1, wish.cause);
      }
      wishes_[i] = wish.instances;
      if (largest.kind != Proposal::Kind::kSize || wish.instances > largest.instances) {
        largest = wish;
      }
    }
    return largest;
  }

  TrackingOptions rule_;
  std::optional<MetricFallback> fallback_;
  std::vector<internal::MetricReader> readers_;
  // No metric could wake the pool from zero.
  bool needs_an_instance_ = true;
  std::vector<std::optional<int>> wishes_;

  TrackingState state_;
  Offer offer_;
  internal::SizeHistory sizes_;
  // Of failed rounds, for each metric.
  std::vector<internal::Streak> failures_;
};

void CheckDirection(internal::OptionCheck& check, const DirectionBehavior& direction,
                    const internal::UsualDirection& usual) {
  internal::CheckPart(check, "behavior.", direction, usual);
  for (std::size_t i = 0; i < direction.policies.size(); ++i) {
    internal::CheckPart(check, fmt::format("behavior.{}.policies[{}].", usual.name, i),
                        direction.policies[i]);
  }
}

}  // namespace

StrategyPtr Target(TargetOptions options) {
  if (options.metrics.empty()) options.metrics.emplace_back();
  internal::OptionCheck check = internal::CheckOptions("target", options);
  for (std::size_t i = 0; i < options.metrics.size(); ++i) {
    internal::CheckPart(check, fmt::format("metrics[{}].", i), options.metrics[i]);
  }
  if (options.behavior) {
    CheckDirection(check, options.behavior->grow, internal::kUsualGrowth);
    CheckDirection(check, options.behavior->shrink, internal::kUsualShrinking);
  }
  return internal::MakeOrRefuse<TargetStrategy>(check.status(), std::move(options));
}

}  // namespace bellows
