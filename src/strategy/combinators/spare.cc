#include <algorithm>
#include <utility>

#include "bellows/rules/target_tracking.h"
#include "strategy/instance_signals.h"
#include "strategy/recipe.h"
#include "strategy/refusal.h"

namespace bellows {
namespace {

class HeadroomStrategy final : public Strategy {
 public:
  explicit HeadroomStrategy(const SpareOptions& options) : options_(options) {}

  Proposal Propose(const Snapshot& snapshot, const Context& context) override {
    const Reading<Load> load = ReadLoad(snapshot, context);
    if (!load.value) return Proposal::Unknown(load.problem);
    const auto busy_slots = static_cast<double>(load.value->busy_slots);
    const double busy =
        std::max<double>(internal::CeilProduct(busy_slots / internal::MeanSlots(context)),
                         internal::LeastThatKeep(busy_slots, snapshot, context));
    const double spare =
        std::max<double>(options_.instances, internal::CeilProduct(busy * options_.share));
    return Proposal::Size(
        internal::CeilToCount(busy + spare),
        {.reason = Reason::kSpare, .text = "{} busy and {} spare", .facts = {busy, spare}});
  }

  void WriteRecipe(internal::Recipe& recipe) const override { recipe.options = options_; }

 private:
  SpareOptions options_;
};

}  // namespace

void internal::DeclareOptions(OptionList& list, SpareOptions& options) {
  list.Declare("instances", options.instances, "The headroom.", kWishedSize);
  list.Declare("share", options.share, "The headroom as a share of the busy instances, if larger.",
               kAnyShare);
}

StrategyPtr internal::Headroom(const SpareOptions& options) {
  return MakeOrRefuse<HeadroomStrategy>(CheckOptions("spare", options).status(), options);
}

StrategyPtr Spare(StrategyPtr strategy, const SpareOptions& options) {
  StrategyPtr headroom = internal::Headroom(options);
  // As with every combinator, its own mistakes are named first.
  if (!headroom->Check().ok()) return Max(std::move(headroom), std::move(strategy));
  return Max(std::move(strategy), std::move(headroom));
}

}  // namespace bellows
