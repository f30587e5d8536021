#include "bellows/strategy/watermark.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "bellows/rules/watermark.h"
#include "bellows/strategy/archive.h"
#include "strategy/declarations.h"
#include "strategy/inner.h"
#include "strategy/instance_signals.h"
#include "strategy/recipe.h"
#include "strategy/refusal.h"

namespace bellows {
namespace {

class WatermarkStrategy final : public Strategy {
 public:
  explicit WatermarkStrategy(WatermarkOptions options) : options_(std::move(options)) {}

  Proposal Propose(const Snapshot& snapshot, const Context& context) override {
    const int current = context.current_instances;
    const bool unsettled = NoteSettling(snapshot, context);
    if (current == 0) {
      return Proposal::Size(1, {.reason = Reason::kSteady, .text = "no instance to measure"})
          .HoldAt(snapshot.unsettled ? 0 : 1, Guard::kUnsettled);
    }

    const Levels levels = ReadLevels(snapshot, context);
    // A sample from before the last change says nothing of this size.
    const bool outdated = unsettled_at_ && Elapsed(*unsettled_at_, context.now.steady) < levels.age;
    const WatermarkStep step = DecideWatermark({.high = options_.high, .low = options_.low},
                                               {.current_instances = current,
                                                .fullest = levels.fullest,
                                                .all_read = !levels.problem,
                                                .data_floor_instances = Floor(snapshot),
                                                .unsettled = unsettled || outdated});
    if (step.reason == Reason::kMissingData) {
      return levels.problem ? Proposal::Unknown(*levels.problem) : Proposal::Unknown();
    }
    if (step.held_by == Guard::kDataFloor && !Floor(snapshot)) {
      return Proposal::Unknown(
          {.reason = Reason::kMissingData, .text = "the data floor is missing"});
    }
    Proposal proposal =
        Proposal::Size(step.wanted_instances, CauseOf(step.reason, levels.fullest.value_or(0)))
            .HoldAt(step.instances, step.held_by);
    if (options_.signal.empty() && proposal.instances < current) {
      const double busy_slots =
          levels.fullest.value_or(0) * static_cast<double>(context.capacity_slots);
      const int least = internal::LeastThatKeep(busy_slots / options_.high, snapshot, context);
      proposal.HoldAt(std::max(proposal.instances, least), Guard::kStabilization);
    }
    // Just after a start or a gap, a change may have gone unseen.
    if (proposal.instances < current && Recent(watched_since_, context)) {
      proposal.HoldAt(current, Guard::kWarmUp);
    }
    return proposal;
  }

  void Persist(Archive& archive) override {
    archive.Begin("watermark", 1);
    internal::PartMarks::SetSubject(archive, options_.signal);
    archive(watched_since_, unsettled_at_, last_size_);
  }

  void WriteRecipe(internal::Recipe& recipe) const override { recipe.options = options_; }

 private:
  struct Levels {
    std::optional<double> fullest{};
    // Set if any instance could not be read.
    std::optional<Cause> problem{};
    // Of the oldest sample.
    Duration age{};
  };

  bool Recent(const std::optional<Time>& time, const Context& context) const {
    return time && Elapsed(*time, context.now.steady) < options_.settle_time;
  }

  // Returns whether the pool is changing, or was a moment ago.
  bool NoteSettling(const Snapshot& snapshot, const Context& context) {
    if (context.after_gap || !watched_since_) watched_since_ = context.now.steady;
    const int current = context.current_instances;
    const bool listed_as_changing = std::ranges::any_of(context.instances, [](const auto& each) {
      return !TakesWork(each.state) && each.state != InstanceState::kFailed && !each.in_reserve;
    });
    const bool draining = context.draining_instances > 0 &&
                          context.draining_instances >
                              std::ranges::count_if(context.instances, &InstanceStatus::in_reserve);
    const bool changing = snapshot.unsettled || listed_as_changing ||
                          context.ready_instances + context.overdue_instances < current || draining;
    if (changing || last_size_.value_or(current) != current) unsettled_at_ = context.now.steady;
    last_size_ = current;
    return changing || Recent(unsettled_at_, context);
  }

  std::optional<int> Floor(const Snapshot& snapshot) const {
    if (snapshot.data_floor_instances) return snapshot.data_floor_instances;
    const bool one_will_do =
        options_.layout == DataLayout::kReplicated || options_.layout == DataLayout::kLocal;
    return one_will_do ? std::optional(1) : std::nullopt;
  }

  Levels ReadLevels(const Snapshot& snapshot, const Context& context) const {
    if (options_.signal.empty()) {
      const Reading<Load> load = ReadLoad(snapshot, context);
      if (!load.value) return {.problem = load.problem};
      const double slots = internal::MeanSlots(context) * std::max(context.ready_instances, 1);
      return {.fullest = static_cast<double>(load.value->busy_slots) / slots,
              .age = load.value->age};
    }
    Levels levels;
    const auto read = [&](std::span<const Signal> signals) {
      const Reading<double> level = internal::ReadAmount(signals, options_.signal, context);
      if (!level.value) {
        levels.problem = level.problem;
      } else {
        levels.fullest = std::max(levels.fullest.value_or(0), *level.value);
        levels.age = std::max(levels.age, internal::AgeOf(signals, options_.signal));
      }
    };
    if (!internal::AnyInstanceHas(snapshot, options_.signal)) {
      read(snapshot.signals);
      return levels;
    }
    int listed = 0;
    for (std::size_t i = 0; i < snapshot.instances.size(); ++i) {
      const InstanceState state = internal::StateOfListed(snapshot, context, i);
      if (!TakesWork(state) && state != InstanceState::kUnready) continue;
      read(snapshot.instances[i].signals);
      ++listed;
    }
    // Ready instances that are not listed have no signals either.
    if (listed < context.ready_instances) read({});
    return levels;
  }

  Cause CauseOf(Reason reason, double fullest) const {
    Cause cause = {
        .reason = reason,
        .text = "{subject} at most {}, marks {} and {}",
        .facts = {Fact::Share(fullest), Fact::Share(options_.low), Fact::Share(options_.high)},
        .subject = options_.signal};
    if (options_.signal.empty()) cause.subject = "busy slots";
    if (reason == Reason::kLowMark) cause.text = "{subject} at most {}, below the low mark of {}";
    if (reason == Reason::kHighMark) {
      cause.text = "{subject} at {}, above the high mark of {}";
      cause.facts[1] = Fact::Share(options_.high);
    }
    return cause;
  }

  WatermarkOptions options_;
  std::optional<Time> watched_since_;
  std::optional<Time> unsettled_at_;
  std::optional<int> last_size_;
};

}  // namespace

void internal::DeclareOptions(OptionList& list, WatermarkOptions& options) {
  using Resource = WatermarkOptions::Resource;
  list.Declare("signal", options.signal,
               "How full an instance is, as a share. Empty is the share of slots that is busy.");
  list.DeclareChoice("resource", options.resource, "What the signal measures.",
                     {{"memory", Resource::kMemory}, {"cpu", Resource::kCpu}});
  list.DeclareChoice("layout", options.layout, "How the data is spread over the instances.",
                     {{"distributed", DataLayout::kDistributed},
                      {"replicated", DataLayout::kReplicated},
                      {"local", DataLayout::kLocal},
                      {"invalidated", DataLayout::kInvalidated}});
  list.Declare("high", options.high, "Grows if any instance is above this.", kShareOfWhole);
  list.Declare("low", options.low, "Shrinks if all are below this.", kShareOfWhole);
  list.Declare("settle_time", options.settle_time,
               "The wait after the pool was last seen changing or unsettled.");

  if (list.Sound({"high", "low"})) list.Above("high", options.high, Fact::Share(options.low));
  if (list.Sound({"signal", "resource"}) && options.layout == DataLayout::kReplicated) {
    list.Require(options.signal.empty() || options.resource != Resource::kMemory, "resource",
                 "memory",
                 "cpu for replicated data: every instance holds all of it, so adding instances "
                 "frees no memory");
  }
}

StrategyPtr Watermark(WatermarkOptions options) {
  const absl::Status status = internal::CheckOptions("watermark", options).status();
  return internal::MakeOrRefuse<WatermarkStrategy>(status, std::move(options));
}

}  // namespace bellows
